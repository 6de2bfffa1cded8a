import numpy as np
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
)

NEON = SETS / "mir-neon-woodwell" / "spectra.csv"
LUCAS = SETS / "mir-lucas-woodwell" / "spectra.csv"


def treated(*arguments):
    """The axis and the values."""
    lines = [
        line.split(",")[1:] for line in loamspec("preprocess", *arguments, "--digits", 17).stdout.splitlines()
    ]
    return np.array(lines[0], float), np.array(lines[1:], float)


@needs_shared
def test_the_reference_chains(tmp_path):
    three = tmp_path / "three.csv"
    three.write_text("".join(NEON.read_text().splitlines(keepends=True)[:4]))
    reference = rows(SHARED / "expected" / "local" / "pretreatments.csv")
    for steps in dict.fromkeys(row["steps"] for row in reference):
        wanted = [row for row in reference if row["steps"] == steps]
        axis, values = treated(three, "--steps", steps, *(["--fit-on", LUCAS] if "msc" in steps else []))
        expected = column(wanted, "value").reshape(3, -1)
        assert_close(np.tile(axis, 3), column(wanted, "x"))
        largest = np.abs(expected).max(axis=1, keepdims=True)
        assert_close(values / largest, expected / largest)


@needs_shared
def test_rounded_labels_are_even_and_the_carbon_dioxide_gap_is_kept():
    axis, _ = treated(SETS / "mir-afsis-unlabelled" / "spectra.csv", "--steps", "savgol:1:2:11")
    assert len(axis) == 1750 - 2 * 10
    assert not np.any((axis < 2391) & (axis > 2342))


def test_msc_learns_after_the_derivative_from_the_library(tmp_path):
    library = write_spectra(tmp_path / "library.csv", *simulated_soils(20)[:3])
    new = write_spectra(tmp_path / "new.csv", *simulated_soils(3, seed=2)[:3])
    slopes = treated(new, "--steps", "savgol:1:2:5")[1]
    for learned_from, option in ((library, ["--fit-on", library]), (new, [])):
        mean = treated(learned_from, "--steps", "savgol:1:2:5")[1].mean(axis=0)
        expected = [(row - a) / b for row in slopes for b, a in [np.polyfit(mean, row, 1)]]
        assert_close(treated(new, "--steps", "savgol:1:2:5,msc", *option)[1], expected, 1e-12)


def test_the_stored_signal_is_kept_and_replicates_are_averaged(tmp_path):
    axis = [400, 500, 600, 700]
    path = write_spectra(tmp_path / "r.csv", ["a", "a"], axis, [[20, 10, 20, 40], [20, 20, 40, 40]])
    options = ["--signal", "reflectance-percent", "--axis", "nm"]
    assert_close(treated(path, "--steps", "crop:700:500", *options)[1], [[15, 30, 40]])
    assert_close(treated(path, "--steps", "continuum", *options)[1], [[1, 15 / (80 / 3), 0.9, 1]])


def test_a_flat_spectrum_is_named(tmp_path):
    ids, axis, values, _ = simulated_soils(3)
    values[1] = 1.25
    done = loamspec("preprocess", write_spectra(tmp_path / "s.csv", ids, axis, values), "--steps", "snv")
    assert f"do not trust {ids[1]}: the spectrum is flat" in done.stderr
    assert set(done.stdout.splitlines()[2].split(",")[1:]) == {"0"}


def test_wrong_steps_and_unsuitable_spectra(tmp_path):
    ids, axis, values, _ = simulated_soils(2)
    even = write_spectra(tmp_path / "even.csv", ids, axis, values)
    uneven = write_spectra(tmp_path / "uneven.csv", ids, 1e7 / (axis + 4000), values)
    assert "--steps" in loamspec("preprocess", even, status=2).stderr
    assert "from 2 to 100000" in loamspec("preprocess", even, "--steps", "resample:1:1e9:1", status=2).stderr
    assert "400 to 600" in loamspec("preprocess", even, "--steps", "resample:4000:400:8", status=1).stderr
    assert "leaves 0 bands" in loamspec("preprocess", even, "--steps", "crop:10:20", status=1).stderr
    assert "put a resample step" in loamspec("preprocess", uneven, "--steps", "savgol:1:2:5", status=1).stderr


def test_a_later_table_narrows_the_range_of_earlier_replicates(tmp_path):
    ids, axis, values, _ = simulated_soils(8)
    whole = write_spectra(tmp_path / "whole.csv", ids[:6], axis, values[:6])
    short = write_spectra(tmp_path / "short.csv", ids[3:], axis[9:-20], values[3:, 9:-20] + 0.01)
    loamspec("read", whole, short, "--average", "--digits", 17, "-o", tmp_path / "means.csv")
    wanted = loamspec("preprocess", tmp_path / "means.csv", "--steps", "msc").stdout
    assert loamspec("preprocess", whole, short, "--steps", "msc").stdout == wanted
