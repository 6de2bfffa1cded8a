"""Local PLS against what resemble computes from real soils."""

import os
import subprocess

import pytest
from support import PROGRAM, SETS, SHARED, assert_close, column, loamspec, needs_shared, rows

pytestmark = needs_shared
EXPECTED = SHARED / "expected" / "local"
LUCAS, NEON, WALLONIA = SETS / "mir-lucas-woodwell", SETS / "mir-neon-woodwell", SETS / "nir-wallonia"
PRESET = ["--property", "organic_carbon_g_kg", "--preset", "summerauer2021"]


def train(folder, library, *options):
    model = folder / "model.loam"
    loamspec("train", library / "spectra.csv", "--lab", library / "samples.csv", *options, "-o", model)
    return model


def some_scans(path, source, keep):
    header, *lines = (source / "spectra.csv").read_text().splitlines(keepends=True)
    path.write_text(header + "".join(line for i, line in enumerate(lines) if keep(i, line.split(",")[0])))
    return path


def check_case(folder, case, library, options, scans, predict_options=()):
    """The sweep's table and its best size, then each other size that the reference has."""
    expected, table = rows(EXPECTED / f"{case}_predictions.csv"), folder / "validation.csv"
    curve = rows(EXPECTED / f"{case}_nn_validation.csv")
    best = min(curve, key=lambda row: float(row["nn_rmse"]))["k"]
    for k in sorted({row["k"] for row in expected}):
        model = train(folder, library, *options, "--bounds", "none", *([] if k == best else ["--k", k]))
        done = loamspec("predict", model, scans, "--validation", table, *predict_options)
        by_id = {row["sample_id"]: row for row in rows(done.stdout)}
        wanted = [row for row in expected if row["k"] == k]
        actual = [by_id[row["sample_id"]] for row in wanted]
        assert {row["k"] for row in actual} == {k}
        assert [row["nearest_id"] for row in actual] == [row["nearest_id"] for row in wanted]
        for name in "prediction", "nearest_prediction":
            assert_close(column(actual, name), column(wanted, name))
        if k == best:
            assert_close(column(rows(table), "nn_rmse"), column(curve, "nn_rmse"))
            assert "nn_rmse" in done.stderr
    return by_id


def test_plain(tmp_path):
    check_case(tmp_path, "plain", LUCAS, PRESET, NEON / "spectra.csv")


def test_grouped(tmp_path):
    scans = some_scans(tmp_path / "scans.csv", LUCAS, lambda i, _: i < 100)
    check_case(tmp_path, "grouped", NEON, [*PRESET, "--group", "site", "--k", "100:300:20"], scans)


def test_spiked(tmp_path):
    spikes = EXPECTED / "spiked_lab.csv"
    options = [*PRESET, "--k", "150:500:50"]
    found = check_case(tmp_path, "spiked", LUCAS, options, NEON / "spectra.csv", ["--spike", spikes])
    measured = {name: float(row["prediction"]) for name, row in found.items() if row["basis"] == "measured"}
    assert measured == {row["sample_id"]: float(row["organic_carbon_g_kg"]) for row in rows(spikes)}


def test_modified(tmp_path):
    wanted = {row["sample_id"] for row in rows(EXPECTED / "modified_predictions.csv")}
    scans = some_scans(tmp_path / "scans.csv", WALLONIA, lambda _, name: name in wanted)
    options = (
        "--axis nm --signal absorbance --where published_split=train --property carbon_pct --method local"
    )
    options += " --steps savgol:1:2:11 --distance pca:15 --pls modified --components 3:15 --k 50,80,120"
    check_case(tmp_path, "modified", WALLONIA, [*options.split(), "--transform", "none"], scans)


@pytest.mark.parametrize("kernels", ["baseline", "avx2", "avx512"])
def test_neighbours_and_predictions_on_each_instruction_set(tmp_path, kernels):
    environment = {**os.environ, "LOAMSPEC_KERNELS": kernels}
    if subprocess.run([PROGRAM, "--version"], env=environment, capture_output=True).returncode:
        pytest.skip(f"this processor lacks {kernels}")
    scans = some_scans(tmp_path / "scans.csv", NEON, lambda i, _: i < 20)
    model = train(tmp_path, LUCAS, *PRESET, "--k", "150", "--bounds", "none")
    done = loamspec("predict", model, scans, "--neighbours", tmp_path / "near.csv", env=environment)
    actual, expected = rows(tmp_path / "near.csv"), rows(EXPECTED / "neighbours.csv")
    for name in "sample_id", "rank", "neighbour_id":
        assert [row[name] for row in actual] == [row[name] for row in expected]
    assert_close(column(actual, "dissimilarity"), column(expected, "dissimilarity"))
    expected = rows(EXPECTED / "plain_predictions.csv")[:20]
    assert_close(column(rows(done.stdout), "prediction"), column(expected, "prediction"))


def test_results_are_bounded_and_the_same_in_any_batch_on_any_threads(tmp_path):
    model = train(tmp_path, LUCAS, *PRESET, "--k", "150")
    whole = loamspec("predict", model, NEON / "spectra.csv", "--digits", 17, "--threads", 3).stdout
    expected = column(rows(EXPECTED / "plain_predictions.csv")[:333], "prediction")
    assert (expected < 0).sum() == 51
    assert_close(column(rows(whole), "prediction"), expected.clip(0))
    for keep in (lambda i, _: i == 1, lambda i, _: i % 7 == 3):
        scans = some_scans(tmp_path / "some.csv", NEON, keep)
        part = loamspec("predict", model, scans, "--digits", 17, "--threads", 1).stdout
        assert len(rows(part)) > 0 and set(part.splitlines()) <= set(whole.splitlines())
