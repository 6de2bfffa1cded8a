"""predict and validate under mpirun, with ranks on this machine, on simulated soils."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import BUILD, loamspec, simulated_soils, write_spectra, write_table
from test_stream import BOTH, scattered_scans

MPI_PROGRAM = BUILD / "mpi" / "loamspec"
# Shared memory only, which also spares each start the search for a network.
MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--mca",
    "pml",
    "ob1",
    "--mca",
    "btl",
    "self,vader",
]
MPIRUN += ["--mca", "odls_base_sigkill_timeout", "0"]
QUICK_BAYES = "--method bayes --prior normal:1 --draws 100 --no-refit --keep-unconverged"

needs_mpi = pytest.mark.skipif(not MPI_PROGRAM.exists(), reason="needs the program of ./run build-mpi")


def rank_words(ranks, *words):
    return ["-n", str(ranks), MPI_PROGRAM, *map(str, words)]


def mpirun(*words, status=0, **keywords):
    keywords = keywords if "input" in keywords else {"stdin": subprocess.DEVNULL, **keywords}
    done = subprocess.run([*MPIRUN, *words], capture_output=True, text=True, timeout=120, **keywords)
    assert done.returncode == status, done.stderr
    return done


def own_lines(text):
    """Without mpirun's remarks on a status other than 0, which stand between rules."""
    return sorted(re.sub(r"(?ms)^-{20,}\n.*?^-{20,}\n", "", text).splitlines())


def assert_same_as_one_process(folder, ranks, words, status=0, **keywords):
    """Words that start with OUT name files to write."""
    out = folder / "out"
    out.mkdir()
    words = [str(word).replace("OUT", str(out)) for word in [*words, "--digits", 17]]

    def written():
        minute = rb"\d{4}-\d\d-\d\d \d\d:\d\d"  # A report says when it was made.
        files = {path.name: re.sub(minute, b"", path.read_bytes()) for path in out.iterdir()}
        for name in files:
            (out / name).unlink()
        return files

    alone, expected = loamspec(*words, status=status, **keywords), written()
    shared = mpirun(*rank_words(ranks, *words), status=status, **keywords)
    assert alone.stdout or expected
    assert (shared.stdout, written()) == (alone.stdout, expected)
    return own_lines(shared.stderr), own_lines(alone.stderr)


@needs_mpi
@pytest.mark.parametrize(
    "ranks, recipe, options",
    [
        (3, "", "--spike SPIKES --json --at-once 5"),
        (2, "--method pls --bounds 10:30", "--wide --keep file -o OUT/p.csv.gz"),
        (3, "--method local --k 10,30,50", "--spike SPIKES --neighbours OUT/n.csv --validation OUT/v.csv"),
        (2, "--method local --k 30:60:10", "--at-once 7 -o OUT/p.json --report OUT/r.html"),
        (3, "--method local --k 20:80:5", "--best-k-only --list-neighbours 2 --json"),
        (2, QUICK_BAYES, "--level 0.5"),
    ],
)
def test_predict_gives_the_bytes_and_notes_of_one_process(soils, tmp_path, ranks, recipe, options):
    soils.train(f"{BOTH} {recipe}")
    scans, spikes = scattered_scans(soils)
    words = ["predict", soils.model, scans, *options.replace("SPIKES", str(spikes)).split()]
    notes, expected = assert_same_as_one_process(tmp_path, ranks, words)
    assert notes == expected


@needs_mpi
def test_more_ranks_than_samples_and_a_file_that_cannot_be_read(soils, tmp_path):
    soils.train("--method local --k 30,50")
    scans = write_spectra(soils.new, soils.new_ids[:3], soils.axis, soils.new_values[:3])
    (broken := tmp_path / "broken.csv").write_text("sample_id,4000,3000\na,1\n")
    words = ["predict", soils.model, scans, broken, "-o", "OUT/p.csv"]
    notes, expected = assert_same_as_one_process(tmp_path, 5, words, status=3)
    assert notes == expected and sum("broken.csv" in line for line in notes) == 1


@needs_mpi
@pytest.mark.parametrize(
    "ranks, options",
    [
        (3, "--method pls --group site --by-group OUT/g.csv --predictions OUT/p.csv"),
        (2, "--method local --k 20:200:20 --folds site --held-out 40 -o OUT/f.json --report OUT/r.html"),
        (5, "--folds 2 --json"),
        (3, "--method local --k 20:80:5 --test-where site=site1 --json"),
        (2, f"{QUICK_BAYES} --test NEW --test-lab NEW_LAB --json"),
        (4, "--method local --k 30,50 --regions site --outside site0 --outside site2 --spikes 3 --json"),
        (3, "--method pls --regions site --spikes 2 --json"),
    ],
)
def test_validate_gives_the_bytes_and_notes_of_one_process(soils, tmp_path, ranks, options):
    sheet = [[name, 40 * a[0], 60 * a[2]] for name, a in zip(soils.new_ids, soils.new_amounts, strict=True)]
    new_lab = write_table(tmp_path / "new_lab.csv", soils.header[:3], sheet)
    options = options.replace("NEW_LAB", str(new_lab)).replace("NEW", str(soils.new))
    words = ["validate", soils.library, "--lab", soils.lab, *BOTH.split(), *options.split()]
    notes, expected = assert_same_as_one_process(tmp_path, ranks, words)
    assert notes == expected


@needs_mpi
@pytest.mark.parametrize("name", ["predict", "validate", "read"])
def test_a_pipe_is_read_once_and_other_commands_run_once(soils, tmp_path, name):
    soils.train("--method pls")
    own = {
        "predict": [soils.model],
        "validate": ["--lab", soils.lab, "--property", "skewed", "--method", "pls"],
        "read": [],
    }
    words = [name, *own[name], "/dev/stdin"]
    notes, _ = assert_same_as_one_process(tmp_path, 2, words, input=soils.library.read_text())
    assert sum("on the first rank alone" in line for line in notes) == (name != "predict")


def only_error(done):
    (line,) = [line for line in done.stderr.splitlines() if "loamspec: error" in line]
    return line


@needs_mpi
def test_bad_input_gets_one_message(soils, tmp_path):
    soils.train("--method pls")
    with soils.new.open("a") as file:
        file.write("last,1,2\n")
    for words, status in [([soils.new], 1), ([soils.new, "--nonsense"], 2)]:
        words = ["predict", soils.model, *words, "-o", tmp_path / "p.csv"]
        done = mpirun(*rank_words(3, *words), status=status)
        assert only_error(done) == only_error(loamspec(*words, status=status))
    assert not (tmp_path / "p.csv").exists()


@needs_mpi
def test_a_fold_that_fails_on_another_rank_is_named(soils):
    sheet = [[name, i, "late" if i else "early"] for i, name in enumerate(soils.ids)]
    lab = write_table(soils.lab, ["sample_id", "value", "batch"], sheet)
    words = [
        "validate",
        soils.library,
        "--lab",
        lab,
        *["--property", "value", "--method", "pls", "--folds", "batch"],
    ]
    done = mpirun(*rank_words(3, *words), status=1)
    assert only_error(done).startswith(only_error(loamspec(*words, status=1)) + " (rank 2, on ")


@needs_mpi
def test_ranks_must_have_the_same_command_and_model(soils, tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for folder, size in zip(folders, [30, 40], strict=True):
        folder.mkdir()
        soils.train(f"--method local --k {size}")
        soils.model.rename(folder / "model.loam")
    first, second = (
        ["--wdir", folder, *rank_words(1, "predict", "model.loam", soils.new)] for folder in folders
    )
    assert "not the one that the first rank read" in only_error(mpirun(*first, ":", *second, status=1))
    assert "commands or versions differ" in only_error(mpirun(*first, ":", *second, "--wide", status=2))


def process_of_rank(job, rank):
    for child in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
        if f"OMPI_COMM_WORLD_RANK={rank}\0".encode() in Path(f"/proc/{child}/environ").read_bytes():
            return int(child)
    return None


def has_begun_writing(pid, folder):
    try:
        return any(
            str(link.readlink()).startswith(str(folder)) and link.stat().st_size
            for link in Path(f"/proc/{pid}/fd").iterdir()
        )
    except FileNotFoundError:  # A file was closed meanwhile.
        return False


@needs_mpi
@pytest.mark.parametrize("victim, moment", [(0, "starting"), (1, "starting"), (0, "writing"), (2, "writing")])
def test_a_rank_that_dies_fails_the_job_and_leaves_the_older_output(soils, tmp_path, victim, moment):
    soils.train("--method local --k 100")
    ids, axis, values, _ = simulated_soils(100, seed=4)
    header, *lines = (
        write_spectra(soils.new, ids, axis, values.round(3)).read_text().splitlines(keepends=True)
    )
    soils.new.write_text(header + "".join(f"{i}_{line}" for i in range(200) for line in lines))
    (out := tmp_path / "out").mkdir()
    (older := out / "p.csv").write_text("older")
    words = ["predict", soils.model, soils.new, "-o", older, "--neighbours", out / "n.csv", "--at-once", 50]
    command = [*MPIRUN, *rank_words(3, *words)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while not (process_of_rank(job, 0) and process_of_rank(job, victim)) or (
            moment == "writing" and not has_begun_writing(process_of_rank(job, 0), out)
        ):
            assert job.poll() is None
            time.sleep(0.002)
        os.kill(process_of_rank(job, victim), signal.SIGKILL)
        assert job.wait(timeout=120) != 0
    assert list(out.iterdir()) == [older] and older.read_text() == "older"


@needs_mpi
def test_without_mpirun_it_is_the_plain_program(soils):
    soils.train("--method pls")
    words = ["predict", soils.model, soils.new]
    done, plain = subprocess.run([MPI_PROGRAM, *words], capture_output=True, text=True), loamspec(*words)
    assert (done.returncode, done.stdout, done.stderr) == (0, plain.stdout, plain.stderr)


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_the_plain_program_refuses_to_do_a_job_several_times(soils, variable):
    done = loamspec("read", soils.new, env={**os.environ, variable: "4"}, status=2)
    assert "started as 4 ranks" in done.stderr and done.stdout == ""
    assert loamspec("read", soils.new, env={**os.environ, variable: "4", "LOAMSPEC_ALONE": "1"}).stdout
    assert loamspec("read", soils.new, env={**os.environ, variable: "1"}).stdout
