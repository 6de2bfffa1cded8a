"""`check`, and the same checks inside `predict`. The faults are simulated."""

import numpy as np
import pytest
from support import (
    ROOT,
    SETS,
    SHARED,
    column,
    loamspec,
    needs_shared,
    rows,
    simulated_soils,
    write_spectra,
    write_table,
)

AXIS = np.arange(4000.0, 599, -2)
RANDOM = np.random.default_rng(5)


def band(centre, width):
    return np.exp(-(((AXIS - centre) / width) ** 2))


def soils(count, seed=1):
    """Smoother than support's, as real scans are."""
    ids, _, values, amounts = simulated_soils(count, seed, AXIS)
    return (
        ids,
        np.array([np.convolve(np.pad(v, 4, "edge"), np.ones(9) / 9, "valid") for v in values]),
        amounts,
    )


def again(scan):
    return 0.03 + 1.04 * scan + RANDOM.normal(0, 0.0005, scan.shape)


SPOIL = {
    "saturated": lambda x: np.minimum(x, np.quantile(x, 0.93)),
    "flat": lambda x: 1.3 + RANDOM.normal(0, 0.001, x.shape),
    "inverted": lambda x: 3.2 - x,
    "noisy": lambda x: x + RANDOM.normal(0, 0.008, x.shape),
    "co2": lambda x: x - 0.15 * band(2350, 25),
    "water-vapour": lambda x: x + 0.06 * np.sin(AXIS / 2.5) ** 8 * (band(1650, 220) + band(3780, 160)),
    "disagrees": lambda x: x + 0.5 * band(1900, 80),
}


def check(path, ids, values, *options, axis=AXIS):
    return rows(loamspec("check", write_spectra(path, ids, axis, values), *options).stdout)


@pytest.mark.parametrize("fault", SPOIL)
@pytest.mark.parametrize("order", [1, -1])
def test_a_faulty_replicate_is_listed(tmp_path, fault, order):
    ids, values, _ = soils(4)
    scans = np.vstack([again(values), again(values), again(values)])
    scans[5] = SPOIL[fault](scans[5])
    found = check(tmp_path / "s.csv", ids * 3, scans[:, ::order], axis=AXIS[::order])
    assert [(r["sample_id"], r["scan"], r["fault"], r["sound_scans"]) for r in found] == [
        (ids[1], "2", fault, "2")
    ]
    assert check(tmp_path / "s.csv", ids * 3, scans, "--allow", "all") == []


def test_two_that_disagree_are_both_listed(tmp_path):
    _, values, _ = soils(1)
    found = check(tmp_path / "s.csv", ["a", "a"], [values[0], SPOIL["disagrees"](values[0])])
    assert [(r["fault"], r["sound_scans"]) for r in found] == [("disagrees", "0")] * 2


def test_duplicates(tmp_path):
    _, values, _ = soils(3)
    found = check(tmp_path / "s.csv", list("abcbd"), values[[0, 1, 2, 1, 0]])
    assert [(r["sample_id"], r["scan"], r["fault"], r["sound_scans"]) for r in found] == [
        ("a", "1", "duplicate", "0"),
        ("b", "2", "duplicate", "1"),
        ("d", "1", "duplicate", "0"),
    ]
    assert "'d'" in found[0]["reason"] and "'a'" in found[2]["reason"]


def test_no_light_is_saturation(tmp_path):
    ids, values, _ = soils(2)
    reflectance = 10**-values
    reflectance[1, 1400:1410] = 0
    found = check(tmp_path / "s.csv", ids, reflectance, "--signal", "reflectance")
    assert [(r["sample_id"], r["fault"]) for r in found] == [(ids[1], "saturated")]


def test_figures_are_true_and_do_not_depend_on_the_batch(tmp_path):
    ids, values, _ = soils(30)
    values[7] = SPOIL["noisy"](values[7])
    check(tmp_path / "s.csv", ids, values, "--scans", tmp_path / "all.csv")
    check(tmp_path / "s.csv", ids[7:8], values[7:8], "--scans", tmp_path / "one.csv", "--threads", 1)
    assert rows(tmp_path / "all.csv")[7:8] == rows(tmp_path / "one.csv")
    assert column(rows(tmp_path / "one.csv"), "noise")[0] == pytest.approx(0.008, rel=0.15)


def test_few_bands_are_not_judged(tmp_path):
    scans = write_spectra(tmp_path / "s.csv", ["a"], [4000, 3000, 2000], [[1.5, 1.5, 1.5]])
    done = loamspec("check", scans, "--signal", "absorbance", "--axis", "cm-1")
    assert rows(done.stdout) == [] and "too few bands" in done.stderr


def test_a_mistyped_fault(tmp_path):
    done = loamspec("check", ROOT / "examples/peat/library.csv.gz", "--allow", "noisey", status=2)
    assert "did you mean 'noisy'" in done.stderr


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    ids, values, amounts = soils(60)
    lab = write_table(folder / "lab.csv", ["sample_id", "y"], zip(ids, 10 * amounts[:, 0], strict=True))
    library = write_spectra(folder / "library.csv", ids, AXIS, values)
    loamspec("train", library, "--lab", lab, "--property", "y", "--method", "pls", "-o", folder / "m.loam")
    return folder / "m.loam"


def predict(model, path, ids, values, *options):
    return loamspec("predict", model, write_spectra(path, ids, AXIS, values), *options)


@pytest.mark.parametrize("fault", SPOIL)
def test_predict_leaves_out_a_bad_replicate(model, tmp_path, fault):
    _, (soil,), _ = soils(1, seed=2)
    good = [again(soil), again(soil)]
    clean = predict(model, tmp_path / "s.csv", ["a"] * 2, good)
    mixed = predict(model, tmp_path / "s.csv", ["a"] * 3, [good[0], SPOIL[fault](soil), good[1]])
    assert mixed.stdout == clean.stdout
    assert "left out scan 2 of 'a'" in mixed.stderr


def test_predict_flags_a_sample_without_a_sound_scan(model, tmp_path):
    ids, values, _ = soils(2, seed=2)
    values[0] = SPOIL["co2"](values[0])
    bad, good = rows(predict(model, tmp_path / "s.csv", ids, values).stdout)
    assert "CO2" in bad["reason"] and bad["prediction"] and bad["verdict"] == "rescan" != good["verdict"]


def test_a_table_that_is_upside_down_stops_predict(model, tmp_path):
    ids, values, _ = soils(9, seed=2)
    sound = write_spectra(tmp_path / "a.csv", ids[:6], AXIS, values[:6])
    inverted = write_spectra(tmp_path / "b.csv", ids[6:], AXIS, SPOIL["inverted"](values[6:]))
    assert "b.csv: 's2_006' has troughs" in loamspec("predict", model, sound, inverted, status=1).stderr


@needs_shared
@pytest.mark.parametrize("name", sorted(path.name for path in SETS.glob("*")))
def test_real_soils_pass(name):
    signal = {"mir-limesoda-nrw": "reflectance-percent", "visnir-australia-geeves": "reflectance"}
    unit = "nm" if name in ("nir-wallonia", "visnir-australia-geeves") else "cm-1"
    done = loamspec(
        "check", SETS / name / "spectra.csv", "--signal", signal.get(name, "absorbance"), "--axis", unit
    )
    assert rows(done.stdout) == []


@needs_shared
def test_real_scans_with_plain_gas_bands():
    found = rows(loamspec("check", SHARED / "data" / "instrument" / "opus").stdout)
    assert {r["sample_id"]: r["fault"] for r in found} == {
        "235157XS01": "co2",
        "617262_1TP_C-1_A5": "water-vapour",
        "brukeropus_file": "co2",
    }


def train_and_predict(folder, ids, scans, amounts, *options):
    """Returns train's notes, and the model's predictions of other soils."""
    lab = write_table(folder / "lab.csv", ["sample_id", "y"], zip(ids, amounts, strict=False))
    library = write_spectra(folder / "library.csv", ids, AXIS, scans)
    notes = loamspec(
        "train",
        library,
        "--lab",
        lab,
        "--property",
        "y",
        "--method",
        "pls",
        "-o",
        folder / "m.loam",
        *options,
    ).stderr
    new_ids, new, _ = soils(5, seed=9)
    return notes, loamspec(
        "predict", folder / "m.loam", write_spectra(folder / "n.csv", new_ids, AXIS, new)
    ).stdout


@pytest.mark.parametrize("options", [[], ["--steps", "snv"], ["--steps", "resample:3900:700:8"]])
@pytest.mark.parametrize("fault", ["flat", "co2", "disagrees"])
def test_train_leaves_out_a_bad_replicate(tmp_path, fault, options):
    ids, values, amounts = soils(30)
    amounts = amounts[:, 0]
    second, third = again(values[3]), again(values[3])
    _, wanted = train_and_predict(
        tmp_path, [*ids, ids[3]], [*values[:3], second, *values[4:], third], amounts, *options
    )
    values[3] = SPOIL[fault](values[3])
    notes, found = train_and_predict(
        tmp_path, ids + [ids[3]] * 2, [*values, second, third], amounts, *options
    )
    assert f"left out scan 1 of '{ids[3]}'" in notes
    assert found == wanted


def test_train_leaves_out_a_sample_whose_two_scans_disagree(tmp_path):
    ids, values, amounts = soils(30)
    amounts = amounts[:, 0]
    _, wanted = train_and_predict(tmp_path, ids[1:], values[1:], amounts[1:])
    notes, found = train_and_predict(
        tmp_path, [*ids, ids[0]], [*values, SPOIL["disagrees"](values[0])], amounts
    )
    assert f"with no majority: {ids[0]}" in notes
    assert found == wanted


def test_a_library_table_that_lacks_the_range_stops_train(tmp_path):
    ids, values, amounts = soils(40)
    lab = write_table(tmp_path / "lab.csv", ["sample_id", "y"], zip(ids, amounts[:, 0], strict=True))
    whole = write_spectra(tmp_path / "whole.csv", ids[:30], AXIS, values[:30])
    short = write_spectra(tmp_path / "short.csv", ids[30:], AXIS[:-200], values[30:, :-200])
    options = ["--lab", lab, "--property", "y", "--steps", "resample:4000:600:16", "-o", tmp_path / "m.loam"]
    error = loamspec("train", whole, short, *options, status=1).stderr
    assert "short.csv" in error
    assert "1000 is missing; leave this table out" in error
    assert not (tmp_path / "m.loam").exists()
