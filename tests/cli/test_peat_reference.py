"""The models of Teickner and Knorr (2022) against their refits in R and Stan."""

import os
import subprocess

import numpy as np
import pytest
from peat import ABSORBANCE, BASELINE, DATA, EXAMPLE, EXPECTED, LAB, LIBRARY, info, predict, treated, where
from support import BUILD, column, loamspec, needs_shared, rows, write_spectra

pytestmark = needs_shared
PREDICTORS = {"holocellulose": "carb", "klason_lignin": "arom15arom16"}
SETS = "training", "vegetation", "peat_hodgkins2014", "peat_redox"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The tutorial's comparison on short chains. `./run bench peat` checks it at full length, with refits."""
    if BUILD.name == "sanitize":
        pytest.skip("22 models take minutes under the sanitizers; test_bayes.py runs the same code there")
    path = tmp_path_factory.mktemp("comparison")
    quick = ["--thin", "1", "--draws", "600", "--no-refit", "--keep-unconverged"]
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    subprocess.run([EXAMPLE / "compare.sh", *quick], cwd=path, env=environment, check=True)
    return path


def comparison(folder):
    return {row["model"].removesuffix(".loam"): row for row in rows(folder / "comparison.csv")}


def test_every_elpd_is_within_two(folder):
    ours, theirs = comparison(folder), rows(EXPECTED / "models.csv")
    assert len(ours) == len(theirs) == 22
    for row in theirs:
        found = ours[f"{row['target']}-{row['model']}"]
        assert abs(float(found["elpd"]) - float(row["elpd_psis"])) < 2, found
        assert abs(float(found["se"]) - float(row["se_psis"])) < 0.7, found
        assert abs(float(found["loo_rmse"]) - float(row["rmse_psis"])) < 0.35, found


def test_the_claims_about_the_ranking(folder):
    table = comparison(folder)
    elpd = {name: float(row["elpd"]) for name, row in table.items()}
    for content in PREDICTORS:
        assert elpd[f"{content}-gaussian"] < elpd[f"{content}-peaks_sd0.5"] < elpd[f"{content}-horseshoe_20"]
    minerals = table["holocellulose_with_minerals-peaks_sd0.5"]
    assert abs(float(minerals["delta_elpd"]) + 24.61) < 2 and abs(float(minerals["delta_se"]) - 5.08) < 0.5
    assert table["klason_lignin-gaussian"]["best"][:-5] in [
        f"klason_lignin-horseshoe_{w}" for w in (10, 20, 50)
    ]
    assert float(table["klason_lignin-horseshoe_20"]["delta_elpd"]) > -1
    assert all(float(table[f"holocellulose-horseshoe_{w}"]["delta_elpd"]) > -2 for w in (10, 20, 30))
    worse = [
        name
        for name in elpd
        if "horseshoe" in name and elpd[name] < elpd[f"{name.split('-')[0]}-peaks_sd0.5"]
    ]
    assert worse == ["klason_lignin-horseshoe_100"]
    assert {row["divergences"] for row in table.values()} == {"0"}


@pytest.mark.parametrize(
    ("target", "medians"),
    [
        ("holocellulose", {"970": 0.54, "1250": -0.06}),
        ("holocellulose_with_minerals", {"1250": -0.21, "1590": -0.39}),
        ("klason_lignin", {"1150": -0.20, "1270": 0.46}),
    ],
)
def test_the_important_bins(folder, target, medians):
    important = where(info(folder / f"{target}-horseshoe_20.loam")["coefficients"], important="yes")
    found = {row["band"]: row["median"] for row in important}
    # With minerals, the reference's median of bin 750 is -0.017: within chance of the threshold.
    assert set(found) - {"750"} == set(medians)
    assert all(abs(found[band] - median) < 0.1 for band, median in medians.items())


def assert_medians(table, target, model, name):
    expected = where(rows(EXPECTED / "predictions.csv"), target=target, model=model, set=name)
    assert [row["sample_id"] for row in table] == [row["sample_id"] for row in expected]
    assert np.abs(column(table, "prediction") - np.clip(column(expected, "median"), 0, 100)).max() < 1.5, (
        target,
        model,
        name,
    )


@pytest.mark.parametrize("name", SETS)
def test_predictive_medians(folder, name):
    spectra = DATA / name / "spectra.csv"
    for target, model in {(row["target"], row["model"]) for row in rows(EXPECTED / "predictions.csv")}:
        assert_medians(predict(folder / f"{target}-{model}.loam", spectra), target, model, name)
    table = predict("builtin:peat", spectra)
    assert_medians(table[0::2], "holocellulose_with_minerals", "horseshoe_20", name)
    assert_medians(table[1::2], "klason_lignin", "horseshoe_20", name)


@pytest.mark.parametrize("name", SETS[1:])
def test_the_prediction_domain(folder, name):
    expected, spectra = where(rows(EXPECTED / "domain.csv"), set=name), DATA / name / "spectra.csv"
    assert (
        column(predict("builtin:peat", spectra)[::2], "predictors_outside").tolist()
        == column(expected, "bins20_outside").tolist()
    )
    for content, peak in PREDICTORS.items():
        sides = [
            ("(+" in row["important_outside"]) - ("(-" in row["important_outside"])
            for row in predict(folder / f"{content}-beta.loam", spectra)
        ]
        assert sides == column(expected, f"{peak}_side").tolist()


@pytest.mark.parametrize(
    ("content", "negative", "outside", "low", "high", "step"),
    [("holocellulose", 66, 100, 16.9, 85.5, 2.8), ("klason_lignin", 0, 8, 9.4, 85.8, 0.9)],
)
def test_the_claims_about_the_gaussian_model(tmp_path, content, negative, outside, low, high, step):
    """Only the peaks of the 300 peat samples are published, so heights stand in for spectra."""

    def heights(ids, values):
        return write_spectra(tmp_path / "heights.csv", ids, [1000, 2000], [[value, 0] for value in values])

    ids, _, training = treated(LIBRARY, f"{BASELINE},peaks:{PREDICTORS[content]}")
    model = tmp_path / "model.loam"
    recipe = "--method bayes --steps none --prior normal --bounds none --draws 10000 --thin 1"
    options = f"{recipe} --where exclude_{content}=0".split()
    loamspec(
        "train",
        heights(ids, training[:, 0]),
        "--lab",
        LAB,
        "--property",
        content,
        *options,
        *ABSORBANCE,
        "-o",
        model,
    )
    peaks = rows(DATA / "peat_hodgkins2018" / "peaks.csv")
    peat = sum(
        column(where(peaks, peak=name), "height_norm_corr")
        for name in ("carb", "arom15", "arom16")
        if name in PREDICTORS[content]
    )
    table = predict(model, heights([row["sample_id"] for row in peaks[::8]], peat))
    assert abs(sum(column(table, "lower") < 0) - negative) <= 0.03 * negative
    assert [row["sample_id"] for row in table if float(row["prediction"]) < 0] == ["MDM11.2A.4.344.346cm"] * (
        negative > 0
    )
    assert column(table, "upper").max() < 100 and column(table, "predictors_outside").sum() == outside
    vegetation = predict(
        model,
        heights(
            range(39),
            treated(DATA / "vegetation" / "spectra.csv", f"{BASELINE},peaks:{PREDICTORS[content]}")[2][:, 0],
        ),
    )
    assert column(vegetation, "lower").min() > 0 and column(vegetation, "upper").max() < 100

    grid = predict(
        model, heights(range(200), training.mean() + training.std(ddof=1) * np.linspace(-13, 13, 200))
    )
    medians = column(grid, "prediction")
    assert abs(medians[np.argmax(column(grid, "lower") > 0)] - low) < step + 0.3
    assert abs(medians[np.argmax(column(grid, "upper") > 100)] - high) < step + 0.3


def test_the_linear_models(tmp_path):
    for row in rows(EXPECTED / "linear_models.csv"):
        model, content = "builtin:hodgkins2018", row["target"]
        if row["rubberband"] == "1":
            model, steps = tmp_path / "line.loam", f"{BASELINE},peaks:carb:arom15arom16"
            options = "--method", "line", "--steps", steps, "--where", f"exclude_{content}=0"
            loamspec("train", LIBRARY, "--lab", LAB, "--property", content, *options, "-o", model)
        (line,) = where(info(model)["validation"], property=content, predictor=row["predictor"])
        for name in ("intercept", "slope", "sigma", "r2", "x_mean", "x_sxx", "loo_rmse"):
            assert line[name] == pytest.approx(float(row[name]), rel=1e-9, abs=0)


def test_the_2018_predictions_and_their_intervals():
    spectra, student_95_on_52 = DATA / "vegetation" / "spectra.csv", 1.674689154
    table, published = predict("builtin:hodgkins2018", spectra), rows(DATA / "vegetation" / "samples.csv")
    for line in info("builtin:hodgkins2018")["validation"]:
        own = where(table, property=line["property"])
        estimates = column(own, "prediction")
        assert np.abs(estimates - column(published, f"hodgkins_predicted_{line['property']}")).max() < 0.505
        distance = (estimates - line["intercept"]) / line["slope"] - line["x_mean"]
        error = line["sigma"] * np.sqrt(1 + 1 / 54 + distance**2 / line["x_sxx"])
        np.testing.assert_allclose(column(own, "upper") - estimates, student_95_on_52 * error, 1e-6)
