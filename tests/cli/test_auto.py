"""The default method, and the intervals and verdicts of every method."""

import json

import numpy as np
import pytest
from support import (
    ROOT,
    SETS,
    column,
    loamspec,
    needs_shared,
    rows,
    simulated_soils,
    write_spectra,
    write_table,
)

METHODS = ["--method auto", "--method local --k 40 --components 3:6", "--method pls"]
ESTIMATES = ("prediction", "lower", "upper")


def rmse(predicted, truth):
    return np.sqrt(np.mean((column(predicted, "prediction") - truth) ** 2))


def covered(predicted, truth):
    return np.mean((column(predicted, "lower") <= truth) & (truth <= column(predicted, "upper")))


def widths(predicted):
    return column(predicted, "upper") - column(predicted, "lower")


def noisy_soils(folder, count, seed, axis=None):
    """Files of simulated soils whose laboratory errors grow with the value, and those values."""
    ids, axis, values, amounts = simulated_soils(count, seed, axis)
    carbon = 40 * amounts[:, 0] * (1 + np.random.default_rng(seed + 99).normal(0, 0.1, count))
    lab = write_table(folder / f"lab{seed}.csv", ["sample_id", "carbon_g_kg"], zip(ids, carbon, strict=True))
    return write_spectra(folder / f"soils{seed}.csv", ids, axis, values.round(5)), lab, carbon


def described(soils):
    return json.loads(loamspec("info", soils.model, "--json").stdout)


def test_it_is_the_default_and_says_what_it_chose(soils):
    soils.train("--property carbon_g_kg,skewed")
    predicted = soils.predict()
    assert list(predicted[0])[:7] == ["sample_id", "property", *ESTIMATES, "verdict", "reason"]
    assert rmse(predicted[::2], 40 * soils.new_amounts[:, 0]) < 1
    info = described(soils)
    facts = {row["item"]: row["value"] for row in info["model"]}
    assert facts["method"] == "auto" and "blend of 5 models of the square root" in facts["skewed"]
    assert sum(row["weight_familiar"] for row in info["blend"]) == pytest.approx(2)
    assert info["held_out"][0]["r2"] > 0.98


def test_a_result_depends_on_no_batch_thread_or_other_property(soils, tmp_path):
    soils.train("--property clay_pct --threads 1")
    alone = soils.predict("--threads", 1)
    soils.train("--property carbon_g_kg,skewed,clay_pct --threads 3")
    assert soils.predict("--threads", 3, "--at-once", 4)[2::3] == alone
    one = write_spectra(tmp_path / "one.csv", soils.new_ids[6:7], soils.axis, soils.new_values[6:7])
    assert soils.predict(scans=one)[2] == alone[6]


def test_steps_and_transform_are_obeyed(soils):
    soils.train("--steps msc --transform log")
    info = described(soils)
    assert {row["steps"] for row in info["blend"]} == {"msc"} and info["properties"][0]["transform"] == "log"
    assert rmse(soils.predict(), 40 * soils.new_amounts[:, 0]) < 5


def test_an_option_of_another_method_selects_it_or_asks(soils):
    assert "--method local" in soils.train("--k 30 --components 3:5").stderr
    assert soils.predict()[0]["k"] == "30"
    assert "local, pls" in soils.train("--components 5", status=2).stderr
    assert "no method takes" in soils.train("--k 30 --chains 2", status=2).stderr
    assert "does not apply to --method auto" in soils.train("--method auto --k 30", status=2).stderr


@pytest.mark.parametrize("count", [2, 3, 8, 29, 30])
def test_a_small_library_gets_one_model(soils, tmp_path, count):
    done = soils.train("", lab=write_table(tmp_path / "few.csv", soils.header, soils.sheet[:count]))
    assert ("too few for a blend" in done.stderr) == (count < 30)
    predicted, truth = soils.predict(), 40 * soils.new_amounts[:, 0]
    assert np.isfinite(widths(predicted)).all() and (count < 8 or covered(predicted, truth) > 0.6)
    assert count < 29 or rmse(predicted, truth) < 3


def test_a_large_library_is_fitted_locally(soils, tmp_path):
    axis = np.arange(4000.0, 599, -300)
    library, lab, _ = noisy_soils(tmp_path, 2060, 3, axis)
    scans, _, truth = noisy_soils(tmp_path, 100, 4, axis)
    # Two groups leave the held-out samples few neighbours to find, and a quick test.
    sheet = [[*row.values(), i < 20, row["carbon_g_kg"] if i % 40 else ""] for i, row in enumerate(rows(lab))]
    write_table(lab, ["sample_id", "carbon_g_kg", "site", "fewer"], sheet)
    options = "--property fewer,carbon_g_kg --group site --axis cm-1 --signal absorbance"
    soils.train(options, library=library, lab=lab)
    assert [row["samples"] for row in described(soils)["held_out"]] == [2000, 2000]
    # The part with gaps picks its rows from scores that both share.
    predicted = soils.predict("--threads", 1, scans=scans)
    assert rmse(predicted[::2], truth) < 3.2 and rmse(predicted[1::2], truth) < 3.2
    assert soils.predict("--threads", 3, "--at-once", 7, scans=scans) == predicted


@pytest.mark.parametrize("axis", [[2900, 1600, 1050], np.geomspace(2800, 3000, 45), np.arange(600, 4000, 80)])
def test_odd_axes(soils, tmp_path, axis):
    library, lab, truth = noisy_soils(tmp_path, 50, 3, np.array(axis, float))
    soils.train("--axis cm-1 --signal absorbance", library=library, lab=lab)
    assert rmse(soils.predict("--axis", "cm-1", scans=library), truth) < truth.std() / 2


def test_a_constant_is_predicted_and_one_group_is_enough(soils):
    assert "held out one by one" in soils.train("--property constant --group constant").stderr
    assert all(np.allclose(column(soils.predict(), name), 7.5) for name in ESTIMATES)


@pytest.mark.parametrize("method", METHODS)
def test_intervals_hold_their_level_at_low_and_high_values(soils, tmp_path, method):
    library, lab, _ = noisy_soils(tmp_path, 200, 3)
    scans, _, truth = noisy_soils(tmp_path, 300, 4)
    soils.train(f"{method} --level 0.6", library=library, lab=lab)
    assert 0.5 < covered(soils.predict(scans=scans), truth) < 0.7
    predicted = np.array(soils.predict("--level", 0.9, scans=scans))
    low, _, high = np.array_split(np.argsort(column(predicted, "prediction")), 3)
    assert 0.84 < covered(predicted, truth) < 0.96
    assert min(covered(predicted[part], truth[part]) for part in (low, high)) >= 0.8
    assert widths(predicted[high]).mean() > 1.5 * widths(predicted[low]).mean()
    assert "too few to vouch" in loamspec("predict", soils.model, soils.new, "--level", 0.999).stderr
    loamspec("predict", soils.model, soils.new, "--level", 90, status=2)


@pytest.mark.parametrize("method", METHODS)
def test_errors_are_held_out_by_group(soils, tmp_path, method):
    """Each site has its own mineral and its own bias, which only a sample of the same site could reveal."""
    site = np.arange(len(soils.ids)) % 6
    values = soils.values + 0.5 * np.exp(-(((soils.axis - 1900 - 130 * site[:, None]) / 50) ** 2))
    sheet = [[row[0], row[1] + 20 * (own % 2), own] for row, own in zip(soils.sheet, site, strict=True)]
    files = {
        "library": write_spectra(tmp_path / "sites.csv", soils.ids, soils.axis, values),
        "lab": write_table(tmp_path / "biased.csv", ["sample_id", "carbon_g_kg", "site"], sheet),
    }
    errors = []
    for options in (method, f"{method} --group site"):
        soils.train(options, **files)
        errors.append(described(soils)["held_out"][0]["rmse"])
    assert errors[1] > 8 and errors[1] > 2 * errors[0]


@pytest.mark.parametrize("method", [*METHODS, "--method bayes --steps snv,bin:200 --prior normal:1"])
def test_verdicts(soils, tmp_path, method):
    library, lab, _ = noisy_soils(tmp_path, 100, 3)
    soils.train(method, library=library, lab=lab)
    assert np.mean([row["verdict"] == "ok" for row in soils.predict()]) >= 0.6
    usual = soils.values[np.argmin(np.abs(soils.amounts - 0.55).max(axis=1))]
    foreign = usual + 0.4 * np.exp(-(((soils.axis - 2200) / 80) ** 2))
    scans = [usual, foreign, np.ones_like(usual), 1 + 0.2 * (usual - 0.9)]
    found = soils.predict(scans=write_spectra(tmp_path / "odd.csv", "abcd", soils.axis, scans))
    assert [row["verdict"] for row in found[:3]] == ["ok", "outside", "rescan"]
    assert "unlike the library" in found[1]["reason"] and "flat" in found[2]["reason"]
    assert found[3]["verdict"] != "ok" and "stronger" in found[3]["reason"]
    assert np.isfinite(widths(found)).all() and (column(found, "lower") >= 0).all()
    assert "bayes" in method or widths(found)[1] > widths(found)[0]


def test_an_estimate_beyond_the_library_is_flagged(soils, tmp_path):
    middle = [row for row in soils.sheet if 12 < row[1] < 28]
    soils.train("--method pls --steps none", lab=write_table(tmp_path / "middle.csv", soils.header, middle))
    far = [row for row in soils.predict() if float(row["prediction"]) > 31]
    assert far and all(row["verdict"] == "outside" and "far above" in row["reason"] for row in far)


@pytest.mark.parametrize("method", METHODS)
def test_a_wrong_laboratory_value_is_listed_and_kept(soils, tmp_path, method):
    library, lab, carbon = noisy_soils(tmp_path, 100, 3)
    sheet, typo = [list(row.values()) for row in rows(lab)], np.argsort(carbon)[30]
    sheet[typo][1] = 10 * carbon[typo]
    done = soils.train(method, library=library, lab=write_table(lab, ["sample_id", "carbon_g_kg"], sheet))
    info = described(soils)
    assert info["suspects"][0]["sample_id"] == sheet[typo][0] and sheet[typo][0] in done.stderr
    assert len(info["suspects"]) < 4 and info["properties"][0]["samples"] == 100


def test_spikes_correct_a_region_and_check_its_intervals(soils, tmp_path):
    library, lab, _ = noisy_soils(tmp_path, 100, 3)
    scans, sheet, truth = noisy_soils(tmp_path, 120, 4)
    soils.train("", library=library, lab=lab)
    truth += 10
    measured = [[row["sample_id"], value] for row, value in zip(rows(sheet), truth, strict=True)]

    def spiked(count, *options):
        write_table(sheet, ["sample_id", "carbon_g_kg"], measured[:count])
        return soils.predict("--spike", sheet, *options, scans=scans)[20:]

    before, few, after = soils.predict(scans=scans)[20:], spiked(3), spiked(20)
    assert rmse(before, truth[20:]) > 9 > rmse(few, truth[20:]) > rmse(after, truth[20:]) < 4
    assert covered(before, truth[20:]) < 0.3 and covered(after, truth[20:]) > 0.8
    assert [own[0]["interval_checked_on"] for own in (before, few, after)] == ["library", "library", "spikes"]
    assert spiked(20, "--at-once", 16) == after


def test_real_soils_of_the_example(tmp_path):
    data = ROOT / "examples" / "nirsoil"
    words = [
        "--lab",
        data / "lab.csv",
        "--property",
        "cec_meq_100g",
        "--axis",
        "nm",
        "--signal",
        "absorbance",
    ]
    test = ["--test", data / "new.csv.gz", "--test-lab", data / "new_lab.csv"]
    loamspec("validate", data / "library.csv.gz", *words, *test, "--predictions", tmp_path / "held.csv")
    predicted = rows(tmp_path / "held.csv")
    truth = column(predicted, "measured")
    assert rmse(predicted, truth) < 3.6 and covered(predicted, truth) >= 0.8


@needs_shared
def test_peat_is_outside_a_library_of_mineral_soils(tmp_path):
    soils, model = SETS / "mir-neon-woodwell", tmp_path / "soils.loam"
    words = ["--property", "organic_carbon_g_kg", "--group", "site", "--method", "local"]
    loamspec("train", soils / "spectra.csv", "--lab", soils / "samples.csv", *words, "-o", model)
    peats = rows(loamspec("predict", model, SETS / "mir-peat-redox" / "spectra.csv").stdout)
    assert np.mean([row["verdict"] == "outside" for row in peats]) >= 0.9


def test_a_property_that_is_mostly_zero_has_sound_intervals(soils, tmp_path):
    library, lab, carbon = noisy_soils(tmp_path, 200, 3)
    scans, _, truth = noisy_soils(tmp_path, 200, 4)
    sheet = zip([row["sample_id"] for row in rows(lab)], np.maximum(0, carbon - 36), strict=True)
    write_table(lab, ["sample_id", "carbon_g_kg"], sheet)
    soils.train("--method pls --transform none", library=library, lab=lab)
    predicted = soils.predict(scans=scans)
    assert covered(predicted, np.maximum(0, truth - 36)) > 0.8 and widths(predicted).max() < 30


def test_a_rare_kind_of_soil_in_a_large_library_is_known(soils, tmp_path):
    axis = np.arange(4000.0, 599, -60)
    ids, _, values, amounts = simulated_soils(8000, axis=axis)
    new_ids, _, new_values, _ = simulated_soils(60, seed=2, axis=axis)
    rare, foreign = (0.5 * np.exp(-(((axis - at) / 80) ** 2)) for at in (2300, 750))
    # None of these rows is among the 4,000 that are looked at first.
    values[1:120:2] = 0.8 * values[0] + 0.2 * values[1:120:2] + rare
    new_values[:20] = 0.8 * values[0] + 0.2 * new_values[:20] + rare
    new_values[20:40] += foreign
    write_spectra(soils.library, ids, axis, values.round(4))
    write_spectra(soils.new, new_ids, axis, new_values.round(4))
    write_table(soils.lab, ["sample_id", "carbon_g_kg"], zip(ids, 40 * amounts[:, 0], strict=True))
    soils.train("--method pls --components 6 --axis cm-1 --signal absorbance")
    predicted = soils.predict("--axis", "cm-1")
    outside = np.array([row["verdict"] == "outside" for row in predicted]).reshape(3, 20).sum(axis=1)
    assert outside[0] <= 3 and outside[1] == 20 and outside[2] <= 1
    assert soils.predict("--axis", "cm-1", "--at-once", 7, "--threads", 1) == predicted
