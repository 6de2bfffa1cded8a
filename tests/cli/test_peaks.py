"""The peaks command and the steps that the peat models use."""

import numpy as np
import pytest
from peat import ABSORBANCE, BASELINE, DATA, EXPECTED, LIBRARY, treated, where
from support import assert_close, column, loamspec, needs_shared, rows, write_spectra

AXIS = np.arange(650.0, 4001)


def bumps(*shapes):
    return sum(height * np.exp(-(((AXIS - centre) / width) ** 2)) for centre, width, height in shapes)


def peaks_of(tmp_path, values, *options, axis=AXIS, status=0):
    spectra = write_spectra(tmp_path / "in.csv", range(len(values)), axis, values)
    return loamspec("peaks", spectra, *ABSORBANCE, "--flags", tmp_path / "flags.csv", *options, status=status)


def assert_same_table(actual, expected):
    assert list(actual[0]) == list(expected[0])
    for name in expected[0]:
        if name in ("sample_id", "peak", "aliph_type", "acids_type"):
            assert [row[name] for row in actual] == [row[name] for row in expected]
        else:
            np.testing.assert_allclose(
                column(actual, name), column(expected, name), 1e-6, 1e-17, err_msg=name
            )


@needs_shared
@pytest.mark.parametrize(
    "name", ["training", "training_no_rubberband", "vegetation", "peat_hodgkins2014", "peat_redox"]
)
def test_peaks_match_the_published_code(name, tmp_path):
    folder = name.removesuffix("_no_rubberband")
    preset = ["--preset", "teickner2022"] if folder == name else []
    done = loamspec("peaks", DATA / folder / "spectra.csv", *preset, "--flags", tmp_path / "flags.csv")
    assert_same_table(rows(done.stdout), rows(EXPECTED / f"peaks_{name}.csv"))
    assert_same_table(rows(tmp_path / "flags.csv"), rows(EXPECTED / f"peak_flags_{name}.csv"))


@needs_shared
def test_steps_match_the_published_code():
    for steps, name in ((BASELINE, "preprocessed_training_3"), (f"{BASELINE},bin:20", "binned20_training")):
        ids, _, values = treated(LIBRARY, steps)
        for row in rows(EXPECTED / f"{name}.csv"):
            expected = np.array(list(row.values())[1:], float)
            np.testing.assert_allclose(values[ids.index(row["sample_id"])], expected, 1e-6, 1e-17)
    for width in ("10", "20", "30", "50", "100"):
        _, axis, values = treated(LIBRARY, f"{BASELINE},bin:{width}")
        bins = where(rows(EXPECTED / "bins.csv"), width=width)
        assert_close(axis, column(bins, "label"), 0)
        for name, found in (("mean", values.mean(0)), ("sd", values.std(0, ddof=1)), ("max", values.max(0))):
            np.testing.assert_allclose(found, column(bins, f"train_{name}"), 1e-6)
    for row in rows(EXPECTED / "peak_scaling.csv"):
        heights = treated(LIBRARY, f"{BASELINE},peaks:{row['predictor']}")[2]
        np.testing.assert_allclose(
            [heights.mean(), heights.std(ddof=1)], [float(row["train_mean"]), float(row["train_sd"])], 1e-6
        )


def test_the_plain_rubber_band_has_no_spike_at_the_ends(tmp_path):
    spectra = write_spectra(tmp_path / "in.csv", ["a"], range(1, 7), [[5, 1, 4, 2, 1, 3]])
    assert treated(spectra, "rubberband")[2].tolist() == [[0, 0, 3, 1, 0, 0]]
    assert treated(spectra, "rubberband:hyperspec")[2].tolist() == [[5, 0, 3, 1, 0, 3]]
    assert (
        "absorbance"
        in loamspec(
            "preprocess", spectra, "--steps", "rubberband", "--signal", "reflectance-percent", status=1
        ).stderr
    )


@pytest.mark.parametrize("order", [1, -1])
def test_bins_share_their_edges_and_skip_gaps(tmp_path, order):
    axis = np.array([10, 11, 12, 13, 14, 20, 21])
    spectra = write_spectra(tmp_path / "in.csv", ["a"], axis[::order], [axis[::order] / 10])
    _, edges, values = treated(spectra, "bin:2")
    assert edges.tolist() == [10, 12, 14, 18, 20]
    assert_close(values, [[1.1, 1.3, 1.4, 2.0, 2.05]], 1e-15)


def test_a_rubber_band_that_touches_between_the_aromatic_peaks(tmp_path):
    spectrum = np.round(
        bumps((1030, 60, 1), (1510, 8, 0.2), (1630, 12, 0.4), (1725, 15, 0.3), (2920, 20, 0.2)), 5
    )
    table = rows(peaks_of(tmp_path, [spectrum], "--steps", "rubberband,normalise").stdout)
    assert [table[i]["wp"] for i in (0, 1, 2, 4, 7)] == ["1030", "1510", "1630", "1725", "2920"]
    assert 1540 <= int(table[2]["w1"]) <= 1590


def test_acids_that_do_not_show(tmp_path):
    table = rows(peaks_of(tmp_path, [np.exp(-AXIS / 400)]).stdout)
    assert rows(tmp_path / "flags.csv")[0]["acids_type"] == "no_peak"
    assert [table[i]["wp"] for i in (3, 4)] == ["1685", "1725"]


def test_any_spectrum_has_its_features_within_their_bands(tmp_path):
    noise = np.random.default_rng(1).normal(size=(30, AXIS.size))
    values = np.vstack(
        [noise[:10] / 20 + 0.5, noise[10:].cumsum(1) / 500 + 0.5, np.round(noise[:5]) / 10, 0 * AXIS]
    )
    done = peaks_of(tmp_path, values)
    table = rows(done.stdout)
    assert np.all((column(table, "w1") <= column(table, "wp")) & (column(table, "wp") <= column(table, "w2")))
    assert table[-1]["height_norm_corr"] == "" and "35: its peaks cannot be normalised" in done.stderr


def test_a_missing_range_is_named(tmp_path):
    message = peaks_of(tmp_path, [bumps((1030, 60, 1))[:1200]], axis=AXIS[:1200], status=1).stderr
    assert "1849" in message and "4000" in message
    assert "did you mean 'carb'" in loamspec("preprocess", LIBRARY, "--steps", "peaks:carbs", status=2).stderr


def test_weak_absorbance_needs_no_option_but_reflectance_does(tmp_path):
    absorbance = 0.01 + bumps((3400, 200, 0.3), (1030, 60, 0.1))
    loamspec("peaks", write_spectra(tmp_path / "a.csv", ["a"], AXIS, [absorbance]))
    assert (
        "--signal"
        in loamspec(
            "peaks", write_spectra(tmp_path / "r.csv", ["a"], AXIS, [10**-absorbance]), status=1
        ).stderr
    )
