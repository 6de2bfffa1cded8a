"""Installs each package, once, in a folder outside the checkout. `./run test-packages` runs these tests."""

import os
import sys

import pytest
from installs import ROOT, Install, built, run


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    """Unpacked rather than installed, which leaves the system alone."""
    folder = tmp_path_factory.mktemp("debian")
    run("apt-get", "install", "--simulate", built("*.deb"))
    run("dpkg-deb", "--extract", built("*.deb"), folder)
    return folder / "usr"


def python_from(source, folder):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    python = folder / "bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", source, cwd=folder)
    return Install(folder, [python])


def r_in(library):
    return Install(library, ["Rscript"], {**os.environ, "R_LIBS": str(library)})


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return python_from(built("*.whl"), tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="session")
def python_source(tmp_path_factory):
    return python_from(built("loamspec-*.tar.gz"), tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="session")
def python_git(tmp_path_factory):
    return python_from(f"git+file://{ROOT}", tmp_path_factory.mktemp("git"))


@pytest.fixture(scope="session")
def r_checked(tmp_path_factory):
    """R CMD check installs the package, and runs its examples and tests."""
    folder = tmp_path_factory.mktemp("check")
    run("R", "CMD", "check", "--no-manual", built("loamspec_*.tar.gz"), cwd=folder)
    return r_in(folder / "loamspec.Rcheck")


@pytest.fixture(scope="session")
def r_git(tmp_path_factory):
    install = r_in(tmp_path_factory.mktemp("r_git"))
    install.script(
        f'remotes::install_git("file://{ROOT}", subdir = "r", git = "external", dependencies = FALSE)'
    )
    assert (install.folder / "loamspec").is_dir()
    return install
