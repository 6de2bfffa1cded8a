"""Each package works where it is installed."""

import os
import re

import pytest
from installs import EXAMPLES, ROOT, VERSION, run

LIBRARY, LAB, NEW = (EXAMPLES / "nirsoil" / name for name in ("library.csv.gz", "lab.csv", "new.csv.gz"))

PYTHON_JOB = f"""
import loamspec
model = loamspec.train("{LIBRARY}", "{LAB}", property="carbon_pct", axis="nm", signal="absorbance")
peat = loamspec.load("builtin:peat").predict("{EXAMPLES}/peat/library.csv.gz")
print(loamspec.__version__, model.predict("{NEW}").prediction.mean(), peat.prediction.mean())
"""

R_JOB = f"""
library(loamspec)
model <- loam_train("{LIBRARY}", "{LAB}", property = "carbon_pct", axis = "nm", signal = "absorbance")
peat <- predict(loam_load("builtin:peat"), "{EXAMPLES}/peat/library.csv.gz")
options(digits = 15)
cat(format(packageVersion("loamspec")), mean(predict(model, "{NEW}")$prediction), mean(peat$prediction))
"""


def shell_job(program, folder):
    def mean(*arguments):
        lines = run(program, "predict", *arguments, "--digits", 17, cwd=folder).splitlines()[1:]
        return sum(float(line.split(",")[2]) for line in lines) / len(lines)

    recipe = ["--property", "carbon_pct", "--axis", "nm", "--signal", "absorbance"]
    run(program, "train", LIBRARY, "--lab", LAB, *recipe, "-o", "m.loam", cwd=folder)
    assert VERSION in run(program, "--version")
    return [mean("m.loam", NEW), mean("builtin:peat", EXAMPLES / "peat/library.csv.gz")]


@pytest.fixture(scope="module")
def means(debian, tmp_path_factory):
    """The mean predictions of the main job and of builtin:peat, by the Debian package's program."""
    return shell_job(debian / "bin/loamspec", tmp_path_factory.mktemp("job"))


@pytest.mark.parametrize("name", ["wheel", "python_source", "python_git", "r_checked", "r_git"])
def test_the_main_job_and_the_peat_model(name, request, means):
    install = request.getfixturevalue(name)
    version, *found = install.script(R_JOB if name.startswith("r_") else PYTHON_JOB).split()
    assert version == VERSION
    assert [float(mean) for mean in found] == pytest.approx(means, rel=1e-9)


def test_the_wheel_carries_the_program(wheel, means, tmp_path):
    assert shell_job(wheel.folder / "bin/loamspec", tmp_path) == pytest.approx(means, rel=1e-9)


def test_the_wheel_needs_only_the_c_library_of_the_system(wheel):
    (module,) = wheel.folder.glob("lib/*/site-packages/loamspec/_core*.so")
    outside = [path for path in re.findall(r"=> (\S+)", run("ldd", module)) if str(wheel.folder) not in path]
    assert all(re.search(r"/lib(c|m|z|expat|gcc_s|stdc\+\+|pthread|dl)\.so", path) for path in outside), (
        outside
    )


def test_the_python_package(wheel):
    tests = ROOT / "python/tests"
    print(
        run(
            wheel.folder / "bin/python",
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            tests,
            cwd=wheel.folder,
        )
    )


def test_r_cmd_check_finds_no_error_or_warning(r_checked):
    log = (r_checked.folder / "00check.log").read_text()
    assert "Status:" in log and not re.search("ERROR|WARNING", log), log


def test_all_packages_have_the_one_version():
    assert [path.name for path in (ROOT / "dist").iterdir() if VERSION not in path.name] == []


def test_the_c_example_builds_through_pkg_config(debian, means, tmp_path):
    (description,) = debian.glob("lib/**/loamspec.pc")
    environment = {**os.environ, "PKG_CONFIG_PATH": str(description.parent)}
    environment["LD_LIBRARY_PATH"] = str(description.parents[1])
    flags = run("pkg-config", "--cflags", "--libs", "loamspec", env=environment).split()
    source = debian / "share/doc/loamspec/examples/c/predict.c"
    run("cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", source, *flags, "-o", tmp_path / "predict")
    printed = run(tmp_path / "predict", LIBRARY, LAB, NEW, env=environment).split()[1::2]
    assert sum(map(float, printed)) / len(printed) == pytest.approx(means[0], abs=1e-3)


def exported(library):
    return set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())


def test_only_the_declared_functions_are_exported(debian, wheel, r_checked):
    headers = "".join(path.read_text() for path in (debian / "include/loamspec").iterdir())
    (library,) = debian.glob("lib/**/libloamspec.so")
    assert exported(library) == set(re.findall(r"^LOAM_API [^(;]*\b(loam_\w+)\(", headers, re.MULTILINE))
    assert exported(next(wheel.folder.glob("lib/*/site-packages/loamspec/_core*.so"))) == {"PyInit__core"}
    assert exported(r_checked.folder / "loamspec/libs/loamspec.so") == {"R_init_loamspec"}


@pytest.mark.parametrize(("language", "name"), [("python", "wheel"), ("r", "r_checked")])
def test_the_manuals_examples_run(language, name, request, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    page = (ROOT / "docs" / f"{language}.md").read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert blocks
    request.getfixturevalue(name).script("".join(blocks), tmp_path)
