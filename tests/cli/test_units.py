"""Axes and signals: what is converted, what is asked for, and what is stopped."""

import json

import instrument_files as make
import numpy as np
import pytest
from reading import read, refusal, saved
from support import (
    SETS,
    SHARED,
    assert_close,
    column,
    loamspec,
    needs_shared,
    rows,
    simulated_soils,
    write_spectra,
    write_table,
)

IDS, AXIS, VALUES, AMOUNTS = simulated_soils(40)
SIGNALS = {
    "absorbance": VALUES,
    "reflectance": 10**-VALUES,
    "reflectance-percent": 100 * 10**-VALUES,
    "transmittance-percent": 100 * 10**-VALUES,
}


def train(folder, spectra, *options, status=0):
    sheet = write_table(folder / "lab.csv", ["sample_id", "c"], zip(IDS, AMOUNTS[:, 0], strict=True))
    arguments = "--lab", sheet, "--property", "c", "--method", "pls", "-o", folder / "m.loam"
    return loamspec("train", spectra, *arguments, *options, status=status)


def predictions(model, *arguments):
    return column(rows(loamspec("predict", model, *arguments).stdout), "prediction")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(folder, write_spectra(folder / "library.csv", IDS, AXIS, VALUES))
    return folder / "m.loam"


@pytest.mark.parametrize("stored", SIGNALS)
@pytest.mark.parametrize("wanted", ["absorbance", "reflectance", "transmittance-percent"])
def test_signals_convert(tmp_path, stored, wanted):
    path = write_spectra(tmp_path / "a.csv", IDS, AXIS, SIGNALS[stored])
    assert_close(read(path, "--signal", stored, "--to-signal", wanted).values, SIGNALS[wanted], 1e-12)
    assert np.array_equal(read(path).values, SIGNALS[stored])


def test_any_stated_form_gives_the_same_predictions(tmp_path, model):
    expected = predictions(model, model.parent / "library.csv")
    percent = write_spectra(tmp_path / "a.csv", IDS, AXIS[::-1], SIGNALS["reflectance-percent"][:, ::-1])
    assert_close(predictions(model, percent, "--signal", "reflectance-percent"), expected)
    labelled = write_spectra(
        tmp_path / "b.csv", IDS, [f"ref_{1e7 / x}_nm" for x in AXIS], SIGNALS["reflectance"]
    )
    assert_close(predictions(model, labelled), expected)
    opus = saved(tmp_path / "c.0", make.opus(AXIS, {make.REFLECTANCE: SIGNALS["reflectance"][0]}))
    assert_close(predictions(model, opus), expected[:1], 1e-5)


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("signal", ["reflectance", "reflectance-percent"])
def test_scans_in_another_signal_are_stopped(tmp_path, model, signal, count):
    path = write_spectra(tmp_path / "new.csv", IDS[:count], AXIS, SIGNALS[signal][:count])
    done = loamspec("predict", model, path, status=1)
    assert "new.csv" in done.stderr and "--signal reflectance" in done.stderr and done.stdout == ""


def test_one_scan_in_another_signal_or_a_flat_or_noisy_one_is_flagged_alone(tmp_path, model):
    values = VALUES.copy()
    values[:5] = np.random.default_rng(1).normal(1, 0.1, values[:5].shape)
    values[5] = 1
    assert len(predictions(model, write_spectra(tmp_path / "a.csv", IDS, AXIS, values))) == len(IDS)
    values[9] = SIGNALS["reflectance"][9]
    found = rows(loamspec("predict", model, write_spectra(tmp_path / "a.csv", IDS, AXIS, values)).stdout)
    assert [row["verdict"] == "rescan" for row in found[8:11]] == [False, True, False]
    assert "another signal" in found[9]["reason"]


def test_a_wrong_signal_option_is_stopped(tmp_path, model):
    assert (
        "values of absorbance"
        in train(tmp_path, model.parent / "library.csv", "--signal", "reflectance", status=1).stderr
    )


def test_absorbance_labelled_reflectance_is_asked_about(tmp_path):
    path = write_spectra(tmp_path / "a.csv", IDS, [f"ref_{x}" for x in AXIS], VALUES)
    assert "labelled reflectance" in refusal(path, "--to-signal", "absorbance")
    assert np.array_equal(read(path, "--to-signal", "absorbance", "--signal", "absorbance").values, VALUES)


def test_one_workbook_holds_the_scans_and_the_sheet(tmp_path, model):
    scans = [["id", *AXIS], *([i, *v] for i, v in zip(IDS, VALUES, strict=True))]
    lab = [
        ["Results"],
        [],
        ["c", "id"],
        *([(c / 100, "0.0%"), i] for i, c in zip(IDS, AMOUNTS[:, 0], strict=True)),
    ]
    lab[5].append("checked")
    book = saved(tmp_path / "a.xlsx", make.xlsx({"Scans": scans, "Lab": lab}))
    arguments = "--lab", book, "--lab-sheet", "Lab", "--property", "c", "--method", "pls", "--bounds", "none"
    loamspec("train", book, *arguments, "-o", tmp_path / "m.loam")
    assert_close(predictions(tmp_path / "m.loam", book), predictions(model, book))


def test_doubt_is_asked_about_once_and_the_model_remembers(tmp_path):
    axis = np.linspace(1100, 2500, len(AXIS))
    path = write_spectra(tmp_path / "a.csv", IDS, axis, SIGNALS["reflectance"])
    message = train(tmp_path, path, status=1).stderr
    assert "--axis" in message and "--signal" in message
    options = "--axis", "nm", "--signal", "reflectance"
    train(tmp_path, path, *options)
    assert np.array_equal(
        predictions(tmp_path / "m.loam", path), predictions(tmp_path / "m.loam", path, *options)
    )


def test_no_light_names_the_sample_and_its_bands(tmp_path):
    values = SIGNALS["reflectance"].copy()
    values[1, 5:7] = 0, -0.01
    arguments = (
        write_spectra(tmp_path / "a.csv", IDS, AXIS, values),
        "--signal",
        "transmittance",
        "--to-signal",
        "absorbance",
    )
    found = read(*arguments, status=3)
    assert IDS[1] in found.notes and "at 2 bands, from 3900 to 3880" in found.notes
    assert_close(found.values, np.delete(VALUES, 1, axis=0))
    assert_close(read(*arguments, "--grid", "3000:600:20").values, VALUES[:, 50:])


def test_axes_that_differ_become_one_grid(tmp_path):
    axes = [AXIS, AXIS + 1e-6, AXIS[:-9] + 7, AXIS[::-1][:-4]]
    for number, axis in enumerate(axes):
        write_spectra(tmp_path / f"{number}.csv", [f"s{number}"], axis, [1 + (axis / 4000) ** 2])
    found = read(tmp_path)
    assert np.array_equal(found.axis, AXIS[4:-10]) and "the range that all scans cover" in found.notes
    assert_close(found.values, [1 + (found.axis / 4000) ** 2] * 4, 1e-5)


def test_a_range_that_scans_lack_is_named(tmp_path):
    short = write_spectra(tmp_path / "short.csv", ["a"], AXIS[:100], VALUES[:1, :100])
    message = refusal(short, "--grid", "4000:600:20")
    assert "short.csv" in message and "600" in message
    whole = write_spectra(tmp_path / "whole.csv", ["b"], AXIS, VALUES[:1])
    assert read(short, whole, "--grid", "4000:600:20", status=3).ids == ["b"]


def test_a_sample_is_the_same_alone_or_in_any_batch(tmp_path):
    options = "--average", "--grid", "3990:610:7", "--signal", "reflectance", "--to-signal", "absorbance"
    ids = [f"s{i % 13}" for i in range(len(IDS))]
    together = write_spectra(tmp_path / "all.csv", ids, AXIS, SIGNALS["reflectance"])
    alone = read(
        write_spectra(tmp_path / "one.csv", ids[4::13], AXIS, SIGNALS["reflectance"][4::13]), *options
    )
    for threads in (1, 3):
        assert np.array_equal(read(together, *options, "--threads", threads).values[4], alone.values[0])


def test_a_table_with_its_properties_needs_no_sheet(tmp_path, model):
    table = [[i, c, *v] for i, c, v in zip(IDS, AMOUNTS[:, 0], VALUES, strict=True)]
    path = write_table(tmp_path / "a.csv", ["SSN", "c", *AXIS], [["", "g/kg", *[""] * len(AXIS)], *table])
    loamspec("train", path, "--property", "c", "--method", "pls", "-o", tmp_path / "m.loam")
    found = rows(loamspec("predict", tmp_path / "m.loam", path).stdout)
    assert found[0]["unit"] == "g/kg"
    assert_close(column(found, "prediction"), predictions(model, path))
    message = loamspec(
        "train", model.parent / "library.csv", "--property", "c", "-o", tmp_path / "n", status=1
    ).stderr
    assert "--lab" in message


def facts(*arguments):
    return [
        (row["item"], row["value"])
        for row in json.loads(loamspec("info", *arguments, "--json").stdout)["data"]
    ]


def test_info_describes_data_files(tmp_path, model):
    blocks = {
        make.SINGLE_CHANNEL: VALUES[1],
        make.ABSORBANCE | make.ORIGINAL: VALUES[2],
        make.ABSORBANCE: VALUES[0],
    }
    found = facts(saved(tmp_path / "a.0", make.opus(AXIS, blocks, sample="Böden")))
    assert {("instrument", "Simulated"), ("sample name", "Böden"), ("date", "01/02/2020 10:00")} <= set(found)
    assert [
        value.split(":")[0] + value[-6:] * ("read" in value) for item, value in found if item == "block"
    ] == ["1 sample-single-channel", "2 absorbance-original", "3 absorbance(read)"]
    assert {("scans", "40"), ("signal", "absorbance (judged by the values)")} <= set(
        facts(model.parent / "library.csv")
    )
    assert ("column", "c: 40 values") in facts(model.parent / "lab.csv")
    assert ("scans", "41") in facts(tmp_path, model.parent / "library.csv")


def real_model(folder, name, carbon, *options):
    arguments = (
        "--lab",
        SETS / name / "samples.csv",
        "--property",
        carbon,
        "--method",
        "pls",
        "--components",
        5,
    )
    loamspec("train", SETS / name / "spectra.csv", *arguments, *options, "-o", folder / "m.loam")
    return folder / "m.loam"


def first_scan(folder, name):
    with open(SETS / name / "spectra.csv") as table:
        return saved(folder / "one.csv", table.readline() + table.readline())


@needs_shared
def test_unusual_real_soils_are_not_stopped(tmp_path):
    model = real_model(
        tmp_path, "mir-neon-woodwell", "organic_carbon_g_kg", "--steps", "resample:3990:610:16"
    )
    for name in ("mir-peat-redox", "mir-yamsys", "mir-afsis-unlabelled"):
        assert len(predictions(model, SETS / name / "spectra.csv")) > 50
    percent = loamspec(
        "predict", model, SETS / "mir-limesoda-nrw" / "spectra.csv", "--range", "3799:549", status=1
    )
    assert "limesoda" in percent.stderr
    for name in ("mir-lucas-woodwell", "mir-neon-woodwell", "mir-yamsys"):
        assert read(first_scan(tmp_path, name), "--to-signal", "absorbance", "--to-axis", "cm-1").notes == ""


@needs_shared
def test_the_library_settles_one_new_scan(tmp_path):
    model = real_model(tmp_path, "nir-wallonia", "carbon_pct", "--axis", "nm", "--signal", "absorbance")
    assert len(predictions(model, first_scan(tmp_path, "nir-wallonia"))) == 1
    assert (
        "--signal reflectance"
        in loamspec("predict", model, SETS / "visnir-australia-geeves" / "spectra.csv", status=1).stderr
    )


@needs_shared
@pytest.mark.parametrize(
    ("batch", "sheet", "carbon", "count"),
    [
        ("opus-yamsys-batch/spectra", "soilchem_yamsys.csv", "C", 9),
        ("opus-neon-batch/SPECTRA", "LAB_DATA.csv", "OC", 12),
    ],
)
def test_raw_batches_train_and_predict_as_published(tmp_path, batch, sheet, carbon, count):
    folder = SHARED / "data" / "instrument" / batch
    arguments = (
        "--lab",
        folder.parent / sheet,
        "--property",
        carbon,
        "--method",
        "pls",
        "-o",
        tmp_path / "m.loam",
    )
    assert "joined" in loamspec("train", folder, *arguments).stderr
    found = predictions(tmp_path / "m.loam", folder)
    assert len(found) == count and np.isfinite(found).all()
