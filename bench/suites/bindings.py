"""Each feature through the R and Python packages, beside the same call in C."""

from pathlib import Path

import numpy as np
from harness import BUILD, PROGRAM, ROOT, print_table, timed

EXAMPLES, TIMERS = ROOT / "examples", ROOT / "bench" / "timers"
PYTHON = ROOT / "packaging" / "python.sh"
MANY = 3000

# The label, then the timers' feature, spectra and model.
CASES = [
    *(
        (name, name, spectra, "pls.loam")
        for name in ("read", "preprocess", "check")
        for spectra in ("1", "many")
    ),
    ("load and predict, default", "load", "1", "default.loam"),
    *(("predict, default", "predict", spectra, "default.loam") for spectra in ("1", "many")),
    *(("predict, pls", "predict", spectra, "pls.loam") for spectra in ("1", "many")),
    *(("predict, builtin:peat", "predict", spectra, "builtin:peat") for spectra in ("peat_1", "peat_many")),
    *(("peaks", "peaks", spectra, "pls.loam") for spectra in ("peat_1", "peat_many")),
    *((name, name, "many", "pls.loam") for name in ("select", "train", "validate", "tune_window")),
]


def write_copies(source: Path, folder: Path, prefix: str) -> None:
    """One of the spectra, and MANY simulated ones: the real ones in turn, each with noise of its own."""
    header, *lines = timed([PROGRAM, "read", source]).output.splitlines()
    real = np.array([line.split(",")[1:] for line in lines], dtype=float)
    values = real[np.arange(MANY) % len(real)]
    values += np.random.default_rng(1).normal(0, 1e-4 * real.std(), values.shape)
    table = np.column_stack([np.arange(MANY), values])
    for name, rows in (("1", table[:1]), ("many", table)):
        formats = ["s%d", *["%.6g"] * real.shape[1]]
        np.savetxt(folder / f"{prefix}{name}.csv", rows, formats, ",", header=header, comments="")


def prepare_data(folder: Path) -> None:
    library, lab = EXAMPLES / "nirsoil" / "library.csv.gz", EXAMPLES / "nirsoil" / "lab.csv"
    write_copies(library, folder, "")
    write_copies(EXAMPLES / "peat" / "library.csv.gz", folder, "peat_")
    carbon = [line.split(",")[1] for line in lab.read_text().splitlines()[1:]]
    rows = "".join(f"s{i},{carbon[i % len(carbon)]}\n" for i in range(MANY))
    (folder / "lab.csv").write_text(f"sample_id,carbon_pct\n{rows}")
    train = [PROGRAM, "train", library, "--lab", lab, "--property", "carbon_pct", "--axis", "nm"]
    timed([*train, "--signal", "absorbance", "-o", folder / "default.loam"])
    timed([*train, "--signal", "absorbance", "--method", "pls", "-o", folder / "pls.loam"])


def install(folder: Path) -> None:
    timed([ROOT / "run", "package"])
    wheel, r_source = (next((ROOT / "dist").glob(pattern)) for pattern in ("*.whl", "loamspec_*.tar.gz"))
    timed([PYTHON, "-m", "pip", "install", "--no-index", "--no-deps", "--target", folder / "python", wheel])
    (folder / "R").mkdir()
    timed(["R", "CMD", "INSTALL", "--library=" + str(folder / "R"), r_source])


def measure(folder: Path) -> None:
    timers: list[list[object]] = [
        [BUILD / "bench" / "time_bindings"],
        ["env", f"PYTHONPATH={folder / 'python'}", PYTHON, TIMERS / "bindings.py"],
        ["env", f"R_LIBS={folder / 'R'}", "Rscript", TIMERS / "bindings.R"],
    ]
    rows = []
    for label, feature, spectra, model in CASES:
        c, *hosts = (
            1000 * float(timed([*t, folder, feature, f"{spectra}.csv", model]).output) for t in timers
        )
        cells = [f"{ms:.3g}" + ("" if ms <= max(1.1 * c, c + 1) else f" (+{ms / c - 1:.0%})") for ms in hosts]
        rows.append([label, MANY if "many" in spectra else 1, c, *cells])
    print_table(
        "One call on one core, CPU ms. A share marks what is over both 10 % and 1 ms slower than C",
        ["Feature", "Samples", "C", "Python", "R"],
        rows,
    )


def run(folder: Path) -> None:
    install(folder)
    prepare_data(folder)
    measure(folder)
