"""When an allocation fails, a command gives its right result or says so, and leaves earlier files whole."""

import os
import random
import subprocess

import pytest
from support import BUILD, PROGRAM, loamspec, simulated_soils, write_spectra, write_table

ALLOCATOR = BUILD / "tests" / "libfailing_allocator.so"
TRIALS = int(
    os.environ.get("LOAMSPEC_ALLOCATION_TRIALS", 40)
)  # Per command; more than it has tries them all.

pytestmark = pytest.mark.skipif(not ALLOCATOR.exists(), reason="sanitizers have an allocator of their own")

LIBRARY = "scans.csv --lab lab.csv --property carbon,clay"
COMMANDS = [
    f"train {LIBRARY} --method local --k 10,20 --distance pca --group site",
    f"train {LIBRARY} --method pls --steps savgol:1:2:5,msc",
    "predict local.loam new.csv --spike spikes.csv",
    "predict auto.loam new.csv --wide",
    f"validate {LIBRARY} --method pls --folds 2",
    "select scans.csv --n 4",
    "explore scans.csv new.csv",
    "check scans.csv",
    "read scans.csv new.csv --average",
    "info local.loam",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("allocations")
    ids, axis, values, amounts = simulated_soils(48)
    write_spectra(folder / "scans.csv", ids[:42], axis, values[:42])
    write_spectra(folder / "new.csv", ids[42:], axis, values[42:])
    sheet = [[name, *amounts[i, :2], f"site{i % 5}"] for i, name in enumerate(ids)]
    write_table(folder / "lab.csv", ["sample_id", "carbon", "clay", "site"], sheet[:42])
    write_table(folder / "spikes.csv", ["sample_id", "carbon", "clay", "site"], sheet[42:44])
    loamspec(*COMMANDS[0].split(), "-o", "local.loam", cwd=folder)
    loamspec("train", *LIBRARY.split(), "-o", "auto.loam", cwd=folder)
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_a_failed_allocation(folder, command):
    output = folder / "output"

    def run(number):
        output.write_bytes(b"earlier")
        environment = {**os.environ, "LD_PRELOAD": str(ALLOCATOR), "FAIL_ALLOCATION": str(number)}
        words = [PROGRAM, *command.split(), "--threads", "1", "-o", output]
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        return done, output.read_bytes()

    done, right = run(0)
    assert done.returncode == 0, done.stderr
    count, faults = int(done.stderr.split()[-1]), []
    for number in sorted(random.Random(1).sample(range(1, count + 1), min(TRIALS, count))):
        done, written = run(number)
        refused = done.returncode == 1 and "out of memory" in done.stderr and written in (b"earlier", right)
        if not (refused or (done.returncode == 0 and written == right)):
            faults.append((number, done.returncode, done.stderr[-200:]))
    assert faults == []
    assert not list(folder.glob(".*partial"))
