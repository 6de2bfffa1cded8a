import numpy as np
import pytest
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

LUCAS = SETS / "mir-lucas-woodwell"
ON_LUCAS = [
    LUCAS / "spectra.csv",
    "--lab",
    LUCAS / "samples.csv",
    "--property",
    "organic_carbon_g_kg,clay_pct",
]
EXPECTED = SHARED / "expected" / "local"


def library(folder, ids, axis, values, amounts):
    cells = [(name, amount[0], i // 4, 7) for i, (name, amount) in enumerate(zip(ids, amounts, strict=True))]
    lab = write_table(folder / "lab.csv", ["sample_id", "y", "site", "same"], cells)
    return [
        write_spectra(folder / "s.csv", ids, axis, values),
        "--lab",
        lab,
        "--property",
        "y",
        "--signal",
        "absorbance",
    ]


@needs_shared
def test_the_reference_reconstruction():
    expected = rows(EXPECTED / "reconstruction.csv")
    candidates = [f"--candidate={row['steps']}" for row in expected]
    done = loamspec(
        "tune",
        "steps",
        *ON_LUCAS,
        "--new",
        SETS / "mir-neon-woodwell" / "spectra.csv",
        *candidates,
        "--folds",
        3,
    )
    expected.sort(key=lambda row: float(row["score"]))
    assert [row["steps"] for row in rows(done.stdout)] == [row["steps"] for row in expected]
    for name in ("score", "q_mean", "q_over_range"):
        assert_close(column(rows(done.stdout), name) / column(expected, name), np.ones(len(expected)))
    assert done.stderr.endswith(f"--steps {expected[0]['steps']}\n")


@needs_shared
def test_the_reference_windows():
    done = loamspec("tune", "window", *ON_LUCAS, "--preset", "summerauer2021")
    names = {"rmsd_organic_carbon_g_kg": "rmsd_carbon", "rmsd_clay_pct": "rmsd_clay"}
    for name in ("window", "rmsd_standardised", *names):
        assert_close(
            column(rows(done.stdout), name), column(rows(EXPECTED / "windows.csv"), names.get(name, name))
        )
    assert done.stderr.endswith("--distance moving-correlation:31\n")


def test_the_usual_grid_ends_in_steps_that_train_takes(tmp_path):
    inputs = library(tmp_path, *simulated_soils(24, axis=np.arange(4000.0, 599, -100)))
    done = loamspec("tune", "steps", *inputs, "--components", 4, "--group", "site")
    ranking = rows(done.stdout)
    assert len({row["steps"] for row in ranking}) == 5 + 2 * 6 * 9
    assert np.all(np.diff(column(ranking, "cv_error")) >= 0) and float(ranking[0]["cv_error"]) < 0.1
    assert (
        done.stdout
        == loamspec("tune", "steps", *inputs, "--components", 4, "--group", "site", "--threads", 1).stdout
    )
    loamspec("train", *inputs, "--method", "pls", *done.stderr.split()[-2:], "-o", tmp_path / "m.loam")


def test_first_steps_go_before_every_candidate(tmp_path):
    inputs = library(tmp_path, *simulated_soils(15))
    inputs += [
        "--new",
        write_spectra(tmp_path / "new.csv", *simulated_soils(5, seed=2)[:3]),
        "--components",
        3,
    ]
    shared = loamspec(
        "tune", "steps", *inputs, "--first", "crop:900:3000,msc", "--candidate", "snv", "--candidate", "none"
    )
    whole = loamspec(
        "tune", "steps", *inputs, "--candidate", "crop:900:3000,msc,snv", "--candidate", "crop:900:3000,msc"
    )
    assert shared.stdout == whole.stdout and len(rows(whole.stdout)) == 2


@pytest.mark.parametrize("kind", ["soils", "noise", "flat windows", "twins"])
def test_windows_find_the_true_nearest_neighbours(tmp_path, kind):
    ids, axis, values, amounts = simulated_soils(70)
    random = np.random.default_rng(1)
    if kind == "noise":
        values = random.uniform(1, 2, values.shape)
    if kind == "flat windows":
        values[:, :40] = random.uniform(1, 2, (70, 1))
    if kind == "twins":
        values[50:] = values[:20]
        values[30:50] = values[:20]
    values[:, 100] = 1
    options = ["--steps", "none", "--windows", "5,31,171,173", "--group", "site"]
    done = loamspec("tune", "window", *library(tmp_path, ids, axis, values, amounts), *options)

    varying = np.delete(values, 100, axis=1)
    scaled, site, expected = (varying - varying.mean(axis=0)) / varying.std(axis=0), np.arange(70) // 4, []
    for width in (5, 31, 170):
        windows = np.lib.stride_tricks.sliding_window_view(scaled, width, axis=1)
        windows = windows - windows.mean(axis=2, keepdims=True)
        lengths = np.linalg.norm(windows, axis=2, keepdims=True)
        long = (windows / np.where(lengths > 1e-9, lengths, np.inf)).reshape(70, -1)
        nearest = np.where(site[:, None] == site, -np.inf, (long @ long.T).round(9)).argmax(axis=1)
        expected.append(np.sqrt(np.mean((amounts[:, 0] - amounts[nearest, 0]) ** 2)))
    assert_close(column(rows(done.stdout), "rmsd_y"), expected)
    assert "windows above the 171 bands" in done.stderr


def test_too_little_to_tune_on_and_wrong_options(tmp_path):
    inputs = library(tmp_path, *simulated_soils(8))
    two = write_spectra(tmp_path / "two.csv", *simulated_soils(2, seed=2)[:3])
    for target, options, status, words in [
        ("steps", ["--where", "site=0"], 1, "at least 5 samples"),
        ("steps", ["--group", "site", "--folds", 3], 1, "at least 3 groups, but there are 2"),
        ("steps", ["--new", two], 1, "at least 3 new samples"),
        ("steps", ["--property", "same"], 1, "nothing to tune for"),
        ("steps", ["--candidate", "savgol:1:2:201"], 1, "needs 201 bands"),
        ("steps", ["--steps", "snv"], 2, "--candidate"),
        ("window", ["--group", "same"], 1, "at least 2 groups"),
        ("window", ["--windows", "10"], 2, "odd"),
        ("windows", [], 2, "did you mean 'window'"),
    ]:
        assert words in loamspec("tune", target, *inputs, *options, status=status).stderr


@pytest.mark.parametrize("search", [["steps", "--candidate", "snv"], ["window", "--windows", "11"]])
def test_a_larger_library_is_rated_on_a_seeded_sample(tmp_path, search):
    ids, axis, values, amounts = simulated_soils(60)
    arguments = ["tune", search[0], *library(tmp_path, ids, axis, values, amounts), *search[1:]]
    whole, part = loamspec(*arguments), loamspec(*arguments, "--samples", 30)
    assert "a random 30 of the 60 samples" in part.stderr
    assert part.stdout != whole.stdout
    assert part.stdout == loamspec(*arguments, "--samples", 30).stdout
    assert part.stdout != loamspec(*arguments, "--samples", 30, "--seed", 2).stdout
    assert whole.stdout == loamspec(*arguments, "--samples", 60).stdout
