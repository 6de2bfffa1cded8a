"""A signal or a full disk at each call that changes a file, and closed streams, for every command."""

import os
import re
import signal
import subprocess
from itertools import cycle, groupby

import pytest
from jobs import EARLIER, JOBS, Job, preloading
from support import PROGRAM, loamspec

# The others differ from one of these only before they write.
WRITERS = [name for name in JOBS if " " not in name] + [
    *("train report", "train extend", "predict sides", "predict report", "predict spiked", "tune steps"),
]
SPOOLING = "predict @pls.loam @many.csv -o >out.csv"
QUIETLY = "--quiet", "--threads", 1
CATCHABLE = [signal.SIGTERM, signal.SIGHUP, signal.SIGINT]


def default_signals():
    for number in CATCHABLE:
        signal.signal(number, signal.SIG_DFL)


class FaultyJob(Job):
    def __init__(self, command, inputs, folder, is_networked=False):
        super().__init__(command, inputs, folder)
        self.disk = {**preloading("failing_files"), "NETWORK_DISK": int(is_networked)}
        self.is_networked = is_networked
        self.calls = re.findall(r"^call: (\w+)", self.meet().stderr, re.MULTILINE)
        self.right = self.files()
        assert self.right == self.right_files(*QUIETLY) and self.calls.count("rename") == len(self.earlier)

    def meet(self, **fault):
        return self.run(*QUIETLY, settings=self.disk | fault, preexec_fn=default_signals)

    def moments(self):
        """The number and name of each call, but for the middle of a long run of writes."""
        for name, run in groupby(enumerate(self.calls, 1), key=lambda call: call[1]):
            run = list(run)
            yield from (run[:2] + run[-1:] if "write" in name and len(run) > 3 else run)

    def assert_whole(self, number):
        """As many outputs are new as were renamed before this call, and the others are as they were."""
        outputs = {name: self.files()[name] for name in self.earlier}
        new = [name for name, contents in outputs.items() if contents != EARLIER]
        assert all(outputs[name] == self.right[name] for name in new)
        assert len(new) == self.calls[: number - 1].count("rename")

    def leftovers(self):
        return self.files().keys() - self.earlier.keys()


@pytest.fixture(
    params=[*((name, False) for name in WRITERS), ("train report", True), ("predict sides", True)],
    ids=lambda case: case[0] + " on a network disk" * case[1],
)
def job(request, small_inputs, tmp_path):
    name, is_networked = request.param
    return FaultyJob(JOBS[name], small_inputs, tmp_path, is_networked)


def test_every_command_and_method_has_a_job():
    commands = set(re.findall(r"^  ([a-z]+)  ", loamspec("--help").stdout, re.MULTILINE))
    assert commands - {"manual", "completion", "help"} == {JOBS[name].split()[0] for name in WRITERS}
    methods = re.search(r"--method (\S+\|\S+)", loamspec("train", "--help").stdout)[1].split("|")
    assert {f"{verb} {method}" for method in methods for verb in ("train", "predict")} <= JOBS.keys()


def test_a_signal_leaves_all_the_old_files_or_all_the_new(job):
    for (number, _), sent in zip(job.moments(), cycle(CATCHABLE)):
        assert job.meet(FAULT_AT=number, SIGNAL_AFTER=int(sent)).returncode == -sent
        assert job.files() in (job.earlier, job.right)


def test_sigkill_leaves_whole_files_and_the_next_run_tidies_up(job):
    is_named_early = job.is_networked or "m.loam" in job.earlier
    for number, _ in job.moments():
        assert job.meet(FAULT_AT=number, SIGNAL_BEFORE=9).returncode == -signal.SIGKILL
        job.assert_whole(number)
        assert len(job.leftovers()) <= len(job.earlier)
        assert not job.leftovers() or is_named_early or "linkat" in job.calls[: number - 1]
    assert job.meet().returncode == 0 and job.files() == job.right


def test_a_full_disk_gets_a_message(job):
    for number, name in job.moments():
        done = job.meet(FAULT_AT=number)
        # A nameless file has a named one to fall back on, and the last closing comes after the checked one.
        if done.returncode == 0 and name in ("open", "close"):
            assert job.files() == job.right
            continue
        assert done.returncode == 1 and not job.leftovers()
        assert re.fullmatch(r"loamspec: error: cannot write \S+: No space left on device\n", done.stderr)
        job.assert_whole(number)


def test_the_temporary_file_meets_a_full_disk_and_sigkill(small_inputs, tmp_path):
    header, *lines = (small_inputs / "scans.csv").read_text().splitlines(keepends=True)
    (tmp_path / "many.csv").write_text(header + "".join(f"{i}{line}" for i in range(80) for line in lines))
    (tmp_path / "pls.loam").symlink_to(small_inputs / "pls.loam")
    job = FaultyJob(SPOOLING, tmp_path, tmp_path)
    assert job.calls[:2] == ["open", "write"]
    done = job.meet(FAULT_AT=2)
    assert done.returncode == 1 and "No space left on device; set TMPDIR" in done.stderr
    assert job.files() == job.earlier
    for number in (1, 2):
        assert job.meet(FAULT_AT=number, SIGNAL_AFTER=9).returncode == -9 and job.files() == job.earlier


def test_a_leftover_is_not_read_as_a_scan(small_inputs, tmp_path):
    job = FaultyJob("read @new.csv -o >out.csv", small_inputs, tmp_path, is_networked=True)
    job.meet(FAULT_AT=job.calls.index("rename") + 1, SIGNAL_BEFORE=9)
    (job.folder / "out.csv").write_bytes(job.right["out.csv"])
    assert job.leftovers() and loamspec("read", job.folder).stdout.encode() == job.right["out.csv"]


def test_the_file_of_a_living_writer_is_left_alone(small_inputs, tmp_path):
    job = FaultyJob("read @new.csv -o >out.csv", small_inputs, tmp_path, is_networked=True)
    pause = {"FAULT_AT": str(job.calls.index("write") + 1), "SIGNAL_AFTER": str(int(signal.SIGSTOP))}
    environment = os.environ | preloading("failing_files") | pause | {"NETWORK_DISK": "1"}
    with subprocess.Popen([PROGRAM, *job.words], cwd=job.folder, env=environment) as first:
        os.waitid(os.P_PID, first.pid, os.WSTOPPED)
        second = job.meet()
        first.send_signal(signal.SIGCONT)
    assert (first.returncode, second.returncode) == (0, 0) and job.files() == job.right


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("name", WRITERS)
def test_closed_streams(small_inputs, tmp_path, closed_pipe, name):
    job = Job(JOBS[name], small_inputs, tmp_path)
    right = job.right_files()
    for no_notes in {"stderr": closed_pipe}, {"preexec_fn": lambda: (os.close(0), os.close(2))}:
        assert job.run(**no_notes).returncode == 0 and job.files() == right

    printing = ["--quiet", *(["--json"] if name.startswith("train") else ["-o", "-"])]
    done = job.run(*printing, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, "") and job.files() == job.earlier
    with open("/dev/full", "w") as full:
        for stream, cause in (
            ({"stdout": closed_pipe, "restore_signals": False}, "Broken pipe"),
            ({"stdout": full}, "No space left on device"),
            ({"preexec_fn": lambda: os.close(1)}, "Bad file descriptor"),
        ):
            done = job.run(*printing, **stream)
            assert done.stderr == f"loamspec: error: cannot write standard output: {cause}\n"
            assert done.returncode == 1 and job.files() == job.earlier
