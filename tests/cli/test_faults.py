"""Bad input and interruptions: one clear message, the right status, and earlier output left in place."""

import os
import pty
import resource
import signal
import sqlite3
import subprocess

import pytest
from support import PROGRAM, loamspec, simulated_soils, write_spectra, write_table


def assert_refused(folder, arguments, *words, status=1, **keywords):
    output = folder / "earlier"
    output.write_text("earlier results")
    before = sorted(folder.iterdir())
    done = loamspec(*arguments, "-o", output, "--quiet", status=status, **keywords)
    assert done.stderr.count("\n") == 1 and all(word in done.stderr for word in words), done.stderr
    assert output.read_text() == "earlier results" and sorted(folder.iterdir()) == before


def training(soils, *options):
    return ["train", soils.library, "--lab", soils.lab, "--property", "carbon_g_kg", *options]


def change_line(path, number, change):
    lines = path.read_text().splitlines()
    lines[number - 1] = ",".join(change(lines[number - 1].split(",")))
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda cells: cells[:-3], "cells"),
        (lambda cells: [*cells[:9], "oops", *cells[10:]], "oops"),
        (lambda cells: [*cells[:9], "NaN", *cells[10:]], "NaN"),
    ],
)
def test_a_bad_row_of_spectra(soils, tmp_path, change, cause):
    change_line(soils.library, 7, change)
    assert_refused(tmp_path, training(soils), "library.csv", "7", cause)


def test_missing_files_columns_ids_and_ranges(soils, tmp_path):
    assert_refused(tmp_path, [*training(soils), tmp_path / "absent.csv"], "absent.csv", "No such file")
    assert_refused(tmp_path, training(soils, "--property", "clay_ptc"), "lab.csv", "clay_ptc", "clay_pct")
    assert_refused(tmp_path, training(soils, "--group", "region"), "lab.csv", "region")
    assert_refused(tmp_path, training(soils, "--steps", "resample:5000:600:16"), "library.csv", "5000")
    soils.train("--method pls")
    short = write_spectra(tmp_path / "short.csv", soils.new_ids, soils.axis[:-20], soils.new_values[:, :-20])
    assert_refused(tmp_path, ["predict", soils.model, short], "short.csv", "600")
    write_table(soils.lab, ["sample_id", "carbon_g_kg"], [["x", 1], ["y", 2]])
    assert_refused(tmp_path, training(soils), "lab.csv", "id")


@pytest.mark.parametrize(
    "options, words",
    [
        ("--preset summerauer", "summerauer2021"),
        ("--method pls --k 50", "does not apply"),
        ("--bounds 5:1", "LOW:HIGH"),
        ("--method local --components 30:5", "rising"),
        ("--method local --k-limits 5:9", "--threshold"),
        ("--k 20 --threshold 0.2", "either --k or --threshold"),
        ("--trasnform log", "--transform"),
        ("--threads 0", "--threads"),
    ],
)
def test_wrong_usage(soils, tmp_path, options, words):
    assert_refused(tmp_path, training(soils, *options.split()), words, status=2)


def test_an_input_is_never_overwritten(soils):
    for path in soils.library, soils.lab:
        before = path.read_bytes()
        loamspec(*training(soils), "-o", path, status=2)
        assert path.read_bytes() == before


def test_two_outputs_cannot_share_a_file(soils, tmp_path):
    done = loamspec("check", soils.new, "-o", "out.csv", "--scans", "./out.csv", cwd=tmp_path, status=2)
    assert "named twice" in done.stderr


def test_writing_to_a_redirected_stream_keeps_what_it_holds(soils, tmp_path):
    soils.train("--method pls")
    log = tmp_path / "log.txt"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run(
            [PROGRAM, "predict", soils.model, soils.new, "-o", "/dev/stdout"], stdout=stream, check=True
        )
    assert log.read_text() == "earlier\n" + loamspec("predict", soils.model, soils.new).stdout


def test_cut_off_and_foreign_models(soils, tmp_path):
    soils.train("--method pls")
    whole, bad = soils.model.read_bytes(), tmp_path / "bad.loam"
    for length, cause in (
        (0, "empty"),
        (50, "cut off"),
        (len(whole) // 2, "cut off"),
        (len(whole) - 1, "cut off"),
    ):
        bad.write_bytes(whole[:length])
        assert_refused(tmp_path, ["predict", bad, soils.new], "bad.loam", cause)
    bad.unlink()
    sqlite3.connect(bad).executescript("CREATE TABLE other (x)").connection.close()
    for foreign in bad, soils.lab:
        assert_refused(tmp_path, ["predict", foreign, soils.new], foreign.name, "not a loamspec model")


@pytest.mark.parametrize(
    "change, cause",
    [
        ("PRAGMA user_version = 99", "newer"),
        ("UPDATE sample SET id = 'other' WHERE rowid = 3", "checksum"),
        ("UPDATE property SET low = 1", "checksum"),
        ("UPDATE option SET text = 'seed=2' WHERE text = 'seed=1'", "checksum"),
        ("UPDATE chunk SET data = zeroblob(length(data)) WHERE number > 3", "checksum"),
        ("DELETE FROM chunk WHERE number = 4", "damaged"),
        ("UPDATE matrix SET row_count = 1e15", "damaged"),
        ("DELETE FROM sample WHERE rowid = 3", "damaged"),
        ("DROP TABLE option", "damaged"),
    ],
)
def test_altered_models(soils, tmp_path, change, cause):
    soils.train("--method pls")
    sqlite3.connect(soils.model).executescript(change).connection.close()
    assert_refused(tmp_path, ["predict", soils.model, soils.new], "model.loam", cause)


def test_a_full_disk(soils, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    soils.train("--method pls")
    for arguments in training(soils, "--method", "pls"), ["predict", soils.model, soils.new]:
        assert_refused(tmp_path, arguments, "cannot write", "earlier", "too large", preexec_fn=limit_files)
    assert "No space" in loamspec("predict", soils.model, soils.new, "-o", "/dev/full", status=1).stderr


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_nothing(soils, tmp_path):
    soils.train("--preset summerauer2021 --k 10:120")
    ids, axis, values, _ = simulated_soils(2000, seed=4)
    write_spectra(soils.new, ids, axis, values)
    before = sorted(tmp_path.iterdir())
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [PROGRAM, "predict", soils.model, soils.new, "--threads", "2", "-o", tmp_path / "out.csv"],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"Validating [" not in shown:
        shown += os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT and sorted(tmp_path.iterdir()) == before
    os.close(screen)
