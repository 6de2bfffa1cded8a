"""Every job on inputs that are large enough to share out. `./run races` runs this under ThreadSanitizer."""

import pytest
from jobs import JOBS, Job, write_inputs


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("threads"), 300, 140)


@pytest.mark.parametrize("name", JOBS)
def test_threads_change_nothing(inputs, tmp_path, name):
    job = Job(JOBS[name].replace(" --report >page.html", ""), inputs, tmp_path)
    assert job.right_files("--threads", 3) == job.right_files("--threads", 1)
