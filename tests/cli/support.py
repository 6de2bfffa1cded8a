"""What the tests of the program share."""

import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LOAMSPEC_BUILD", ROOT / "build"))
PROGRAM = BUILD / "loamspec"
SHARED = ROOT.parent / "shared"
SETS = SHARED / "data" / "sets"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the reference data in ../shared")


def loamspec(*arguments, status=0, **keywords):
    """Runs the program and checks its exit status."""
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, **keywords)
    assert done.returncode == status, done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def rows(table):
    """The rows of a CSV file (a Path) or of CSV text, as dictionaries."""
    text = table.read_text() if isinstance(table, Path) else table
    return list(csv.DictReader(io.StringIO(text)))


def column(table_rows, name):
    return np.array([float(row[name] or "nan") for row in table_rows])


def assert_close(actual, expected, tolerance=1e-6):
    """Equal within the tolerance, relative to the larger of 1 and the expected value."""
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    assert actual.shape == expected.shape and expected.size > 0
    assert np.max(np.abs(actual - expected) / np.maximum(1, np.abs(expected))) <= tolerance


def write_table(path, header, table_rows):
    with open(path, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *table_rows])
    return path


def write_spectra(path, ids, axis, values):
    return write_table(path, ["sample_id", *axis], [[i, *v] for i, v in zip(ids, values, strict=True)])


def simulated_soils(count, seed=1, axis=None):
    """Ids, axis, absorbances and amounts of simulated mixtures of four substances."""
    axis = np.arange(4000.0, 599, -20) if axis is None else axis
    random = np.random.default_rng(seed)
    centres, widths = np.array([2900, 1600, 1050, 3600]), np.array([120, 90, 150, 100])
    pure = np.exp(-(((axis - centres[:, None]) / widths[:, None]) ** 2))
    amounts = random.uniform(0.1, 1, (count, 4))
    values = 0.9 + random.uniform(0, 0.2, (count, 1)) + amounts @ pure
    values += random.normal(0, 0.002, values.shape)
    return [f"s{seed}_{i:03}" for i in range(count)], axis, values, amounts
