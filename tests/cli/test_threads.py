"""Every job on inputs that are large enough to share out. `./run races` runs this under ThreadSanitizer."""

import pytest
from jobs import JOBS, Job, write_inputs
from support import loamspec, simulated_soils, write_spectra

# These share out their work only when there is much of it.
LARGE_JOBS = {
    "forest": "predict @auto.loam @many.csv -o >out.csv",
    "model file": "predict @wide.loam @new.csv -o >out.csv",
    "components": "explore @many.csv --steps resample:4000:600:12 -o >out.csv",
    "k-means": "select @many.csv --n 16 --distance euclidean -o >out.csv",
    "farthest": "select @many.csv --n 60 --method kennard-stone -o >out.csv",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = write_inputs(tmp_path_factory.mktemp("threads"), 150, 70)
    write_spectra(folder / "many.csv", *simulated_soils(1100, seed=2)[:3])
    wide = "--method pls --components 1 --steps resample:4000:600:0.2 -o wide.loam"
    loamspec("train", "scans.csv", "--lab", "lab.csv", "--property", "clay", *wide.split(), cwd=folder)
    return folder


@pytest.mark.parametrize("name", JOBS | LARGE_JOBS)
def test_threads_change_nothing(inputs, tmp_path, name):
    job = Job((JOBS | LARGE_JOBS)[name].replace(" --report >page.html", ""), inputs, tmp_path)
    assert job.right_files("--threads", 3) == job.right_files("--threads", 1)
