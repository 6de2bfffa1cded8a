"""The shell, R and Python give the same tables, and read each other's models."""

import io

import pandas as pd
import pytest
from installs import EXAMPLES, run

SOILS, LAB, NEW = (EXAMPLES / "nirsoil" / name for name in ("library.csv.gz", "lab.csv", "new.csv.gz"))
PEAT, PEAT_LAB = EXAMPLES / "peat/library.csv.gz", EXAMPLES / "peat/lab.csv"
UNITS = {"axis": "nm", "signal": "absorbance"}
CARBON = {"property": "carbon_pct", **UNITS}

# Prints a data frame as CSV, with every digit.
R_START = """library(loamspec)
show <- function(x) {
  x <- as.data.frame(x)
  x[] <- lapply(x, function(cells) if (is.numeric(cells)) sub("NA", "", sprintf("%.17g", cells)) else cells)
  write.csv(x, row.names = FALSE, na = "")
}
"""
PYTHON_START = """from loamspec import *
def show(x):
    print((next(iter(x.values())) if isinstance(x, Tables) else x).to_csv(index=False))
"""


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def keywords(options):
    return "".join(f", {name.replace('-', '_')}='{value}'" for name, value in options.items())


def assert_same(printed, expected, tolerance):
    tables = [pd.read_csv(io.StringIO(text), float_precision="round_trip") for text in (printed, expected)]
    pd.testing.assert_frame_equal(*tables, check_dtype=False, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("library", "lab", "new", "recipe"),
    [
        (SOILS, LAB, NEW, {**CARBON, "property": "carbon_pct,cec_meq_100g"}),
        (SOILS, LAB, NEW, {**CARBON, "method": "local", "distance": "pca:10", "k": "60"}),
        (PEAT, PEAT_LAB, PEAT, {"property": "holocellulose", "method": "line", "steps": "peaks:carb"}),
    ],
    ids=["default", "local", "line"],
)
def test_a_model_from_any_predicts_the_same_in_all(
    library, lab, new, recipe, debian, wheel, r_checked, tmp_path
):
    """R and Python get the spectra from memory, and the shell from files."""
    program = debian / "bin/loamspec"
    run(program, "train", library, "--lab", lab, *flags(recipe), "-o", tmp_path / "shell.loam")
    arguments = f"'{library}'), '{lab}'{keywords(recipe)}"
    wheel.script(f"{PYTHON_START}train(read({arguments}).save('python.loam')", tmp_path)
    r_checked.script(f"{R_START}loam_save(loam_train(loam_read({arguments}), 'r.loam')", tmp_path)

    models = ["shell.loam", "python.loam", "r.loam"]
    in_python = "".join(f"show(load('{m}').predict(read('{new}'))); print('@')\n" for m in models)
    in_r = "".join(f"show(predict(loam_load('{m}'), loam_read('{new}'))); cat('@')\n" for m in models)
    from_python = wheel.script(PYTHON_START + in_python, tmp_path).split("@")
    from_r = r_checked.script(R_START + in_r, tmp_path).split("@")
    for number, model in enumerate(models):
        from_shell = run(program, "predict", tmp_path / model, new, "--digits", 17)
        assert_same(from_python[number], from_shell, 1e-12)
        assert_same(from_r[number], from_shell, 1e-12)


JOBS = [
    ("validate", SOILS, {"lab": LAB, **CARBON, "method": "pls", "folds": 3}),
    ("tune steps", SOILS, {"lab": LAB, **CARBON, "candidate": "snv", "components": 5}),
    ("tune window", SOILS, {"lab": LAB, **CARBON, "windows": "21,41"}),
    ("select", SOILS, {"n": 5, "method": "kennard-stone", "steps": "snv"}),
    ("check", NEW, UNITS),
    ("peaks", PEAT, {"preset": "teickner2022"}),
]


def test_other_commands_give_the_same_table(debian, wheel, r_checked, tmp_path):
    calls = [(job.replace(" ", "_"), path, keywords(options)) for job, path, options in JOBS]
    in_python = "".join(f"show({name}(read('{path}'){rest})); print('@')\n" for name, path, rest in calls)
    in_r = "".join(f"show(loam_{name}(loam_read('{path}'){rest})); cat('@')\n" for name, path, rest in calls)
    from_python = wheel.script(PYTHON_START + in_python, tmp_path).split("@")
    from_r = r_checked.script(R_START + in_r, tmp_path).split("@")
    for number, (job, path, options) in enumerate(JOBS):
        from_shell = run(debian / "bin/loamspec", *job.split(), path, *flags(options), "--digits", 17)
        assert_same(from_python[number], from_shell, 1e-9)
        assert_same(from_r[number], from_shell, 1e-9)
