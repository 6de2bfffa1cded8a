import tracemalloc

import loamspec
import numpy as np
import pandas as pd
import pytest
from loamspec import InputError, Spectra, UsageError


def test_every_way_to_hold_a_library_trains_the_same_model(soils):
    library, lab = soils.library, soils.lab
    frame, bare = library.to_frame(), Spectra(library.values, library.positions)
    carbon = lab.set_index("sample_id")["carbon_pct"]
    forms = [
        (library, soils.paths.lab),
        (frame, lab[::-1]),
        (frame.reset_index(), lab.set_index("sample_id")[::-1]),
        (frame.add_prefix("X").join(carbon), None),
        (pd.read_csv(soils.paths.spectra, float_precision="round_trip"), [lab[:99], lab[99:]]),
        (library, carbon[::-1]),
        (soils.paths.spectra, carbon),
        (library, carbon.to_numpy()),
        (library, lab["carbon_pct"]),
        (bare, carbon.tolist()),
        (bare, {"carbon_pct": carbon}),
        (bare, lab),
        (library, lab.convert_dtypes().astype({"sample_id": "category"})),
        (library, lab.fillna(-9999)),
    ]
    for number, (spectra, values) in enumerate(forms):
        model = loamspec.train(spectra, values, **soils.recipe)
        assert model.predict(soils.new)["prediction"].tolist() == soils.expected, number


def test_any_layout_predicts_the_same(soils):
    values = soils.new.values
    unaligned = np.zeros(values.nbytes + 1, np.uint8)[1:].view(float).reshape(values.shape)
    unaligned[:] = values
    layouts = [np.asfortranarray(values), values[::-1].copy()[::-1], np.repeat(values, 2, axis=1)[:, ::2]]
    for layout in [*layouts, unaligned, values.astype(">f8"), values.tolist()]:
        predicted = soils.model.predict(Spectra(layout, soils.new.positions))
        assert predicted["prediction"].tolist() == soils.expected
    assert soils.model.predict(soils.new[3])["prediction"].tolist() == [soils.expected[3]]


def test_arrays_and_frames_go_in_and_out_without_a_copy(soils):
    frame = pd.DataFrame(np.asfortranarray(soils.library.values), columns=soils.library.positions)
    for spectra in (soils.library, frame, frame.assign(site="a")):
        tracemalloc.start()
        loamspec.preprocess(spectra, "snv").to_frame()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < soils.library.values.nbytes / 4


def test_values_outlive_their_spectra(soils):
    values = loamspec.read(soils.paths.spectra).values[5]
    loamspec.preprocess(soils.library, "snv")
    assert np.array_equal(values, soils.library.values[5])


def test_ids_stay_text_and_row_numbers_are_no_ids(soils):
    frame = soils.new[:3].to_frame()
    ids = ["007", "böden", "=1+1"]
    assert soils.model.predict(frame.set_axis(ids))["sample_id"].tolist() == ids
    assert soils.model.predict(frame.assign(code=ids), id_column="code")["sample_id"].tolist() == ids
    assert soils.model.predict(frame.set_axis([0, 1, 0]))["sample_id"].tolist() == ["1", "2", "3"]


def test_rows_are_not_paired_blindly(soils):
    frame = soils.library.to_frame().reset_index(drop=True)
    with pytest.raises(InputError, match="id_column"):
        loamspec.train(frame.assign(name=soils.library.ids), soils.lab, **soils.recipe)
    with pytest.raises(InputError, match="different orders"):
        loamspec.train(frame, soils.lab["carbon_pct"][::-1], **soils.recipe)


def test_options_are_written_as_python_writes_them(soils):
    lab = soils.lab.assign(half=np.arange(len(soils.lab)) % 2)
    options = {"k": range(40, 61, 20), "components": (3, 9), "bounds": (0, None), "scale": True}
    model = loamspec.train(
        soils.library, lab, property=["carbon_pct"], method="local", where={"half": 1}, seed=None, **options
    )
    facts = model.info().model.set_index("item")["value"]
    assert facts[[*options, "where"]].tolist() == ["40,60", "3:9", "0:", "true", "half=1"]
    assert "list_neighbours" in loamspec.options("predict")["option"].tolist()


def with_gap(spectra):
    frame = spectra.to_frame().copy()
    frame.iloc[1, 1] = np.nan
    return frame


@pytest.mark.parametrize(
    ("spoil", "error", "words"),
    [
        (with_gap, InputError, r"spectrum 2 \(soil620\) has no finite value at 1102"),
        (lambda s: with_gap(s).convert_dtypes(), InputError, "no finite value"),
        (lambda s: Spectra(np.ma.masked_greater(s.values, 0.3), s.positions), InputError, "no finite value"),
        (lambda s: s[:, :300], InputError, "1698"),
        (lambda s: s[:0], InputError, "no spectra"),
        (lambda s: Spectra(s.values, np.ones(700)), InputError, "rise or fall"),
        (lambda s: Spectra(s.values, s.positions[1:]), InputError, "700 bands"),
        (lambda s: Spectra(s.values[None], s.positions), InputError, "shape"),
        (lambda s: Spectra(s.values, s.positions, ["a"]), InputError, "1 ids"),
        (lambda s: Spectra(s.values[:1], s.positions, [None]), InputError, "no id"),
        (lambda s: Spectra(s.values[:1], s.positions, ["a\0b"]), ValueError, "null character"),
        (lambda s: Spectra(s.values, s.positions, axis="um"), UsageError, "cm-1, nm"),
        (lambda s: Spectra(s.values + 1j, s.positions), TypeError, "must be numbers"),
        (lambda s: s.to_frame().astype(str) + "x", TypeError, "must be numbers"),
        (lambda s: s.values, TypeError, "positions"),
        (lambda s: pd.DataFrame(s.values), InputError, "band positions"),
        (lambda s: None, TypeError, "NoneType"),
        (lambda s: "absent.csv", InputError, "absent.csv"),
    ],
)
def test_bad_spectra_are_an_ordinary_error(soils, spoil, error, words):
    with pytest.raises(error, match=words):
        soils.model.predict(spoil(soils.new))


def test_spectra_that_were_changed_afterwards_are_checked_again(soils):
    for name, value in [("values", np.ones((2, 3))), ("values", np.ones((12, 700), "f4")), ("ids", ["a"])]:
        spectra = soils.new[:]
        setattr(spectra, name, value)
        with pytest.raises((TypeError, ValueError)):
            soils.model.predict(spectra)


def test_bad_values_and_options_are_an_ordinary_error(soils, tmp_path):
    with pytest.raises(InputError, match="3 values for 618 rows"):
        loamspec.train(soils.library, [1, 2, 3])
    with pytest.raises(UsageError, match="did you mean --level"):
        soils.model.predict(soils.new, levle=0.5)
    with pytest.raises(OSError, match="cannot write"):
        soils.model.save(tmp_path / "absent" / "m.loam")
