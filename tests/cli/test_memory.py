"""Short of memory, a command gives its right result, or says so and leaves earlier files as they were."""

import os
import random
import resource
import subprocess

import numpy as np
import pytest
from jobs import JOBS, Job, preloading
from support import PROGRAM, loamspec, simulated_soils, write_spectra, write_table

# Per job. A few thousand try every path of calls that leads to an allocation.
TRIALS = int(os.environ.get("LOAMSPEC_ALLOCATION_TRIALS", 16))
MEGABYTE = 1 << 20
CANNOT_LOAD = 127


def fault_in(job, done, right):
    written = job.files()
    if " ..." in done.stderr and "page.html" in right and written["page.html"].endswith(b"</html>\n"):
        right = {**right, "page.html": written["page.html"]}  # A note without its list of ids is no failure.
    if done.returncode == 0 and written == right:
        return None
    says_so = "out of memory" in done.stderr or "Cannot allocate memory" in done.stderr
    if done.returncode == 1 and says_so and written == job.earlier:
        return None
    return done.returncode, done.stderr[-200:]


@pytest.mark.parametrize("name", JOBS)
def test_a_failed_allocation(small_inputs, tmp_path, name):
    job, allocator = Job(JOBS[name], small_inputs, tmp_path), preloading("failing_allocator")

    def run(number):
        return job.run("--threads", 1, settings={**allocator, "FAIL_ALLOCATION": number})

    done, right = run(0), job.files()
    assert done.returncode == 0, done.stderr
    paths = [int(line.split()[1]) for line in done.stdout.splitlines()]
    numbers = sorted(random.Random(1).sample(paths, min(TRIALS, len(paths))))
    assert len(paths) > 100
    assert {number: fault for number in numbers if (fault := fault_in(job, run(number), right))} == {}


def capped(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size)), "timeout": 60}


def least_cap(is_enough, low, high):
    """Halving closes in on the edge, where a last small request fails."""
    while high - low > MEGABYTE // 16:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


@pytest.fixture(scope="module")
def least_to_start():
    preloading("failing_allocator")  # Skips the builds that reserve terabytes.

    def starts(cap):
        done = subprocess.run([PROGRAM, "--version"], capture_output=True, text=True, **capped(cap))
        assert done.returncode in (0, CANNOT_LOAD) or (
            done.returncode == 1 and "out of memory" in done.stderr
        )
        return done.returncode == 0

    return least_cap(starts, 16 * MEGABYTE, 512 * MEGABYTE)


@pytest.mark.parametrize("name", JOBS)
def test_a_cap_on_memory(small_inputs, tmp_path, least_to_start, name):
    """Neither OpenBLAS's buffers nor threads that cannot start may hang it or crash it."""
    job = Job(JOBS[name], small_inputs, tmp_path)
    right = job.right_files("--threads", 4)

    def succeeds(cap):
        done = job.run("--threads", 4, **capped(cap))
        assert not fault_in(job, done, right), (cap, done.stderr)
        return done.returncode == 0

    plenty = least_to_start + 512 * MEGABYTE
    assert succeeds(plenty)
    enough = least_cap(succeeds, least_to_start, plenty)
    for cap in random.Random(name).sample(range(least_to_start, enough + 24 * MEGABYTE), 4):
        succeeds(cap)


def test_memory_grows_in_step_with_properties_that_have_their_own_gaps(tmp_path, least_to_start):
    ids, axis, values, _ = simulated_soils(2000, axis=np.arange(4000.0, 599, -800))
    names = [f"p{p}" for p in range(150)]
    sheet = [[name, *("" if p == i else (i + p) % 7 for p in range(150))] for i, name in enumerate(ids)]
    library = write_spectra(tmp_path / "library.csv", ids, axis, values)
    lab = write_table(tmp_path / "lab.csv", ["sample_id", *names], sheet)
    recipe = "--method local --steps none --k 5 --components 1 --axis cm-1 --signal absorbance --threads 1"
    inputs = [library, "--lab", lab, "--property", ",".join(names)]
    # A copy of every property for each of them would take 360 MB.
    loamspec(
        "train",
        *inputs,
        *recipe.split(),
        "-o",
        tmp_path / "model.loam",
        **capped(least_to_start + 150 * MEGABYTE),
    )
