"""The memory and time of `predict` as the new scans grow. They are simulated from the example's."""

import io
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, print_table, timed, timed_with_peak

DATA = ROOT / "examples" / "nirsoil"
GRID = "1100:2486:14"
DISTINCT = 1000
RUNS = {
    "--method pls": [1_000, 10_000, 100_000, 1_000_000],
    "--method auto": [1_000, 100_000],
    "--method local --k 40,60": [1_000, 100_000],
}


def write_scans(path: Path, count: int) -> None:
    """Two scans a sample, half the file apart. A running last band makes every scan distinct."""
    header, body = timed([PROGRAM, "read", DATA / "new.csv.gz", "--grid", GRID]).output.split("\n", 1)
    real = np.loadtxt(io.StringIO(body), delimiter=",", usecols=range(1, header.count(",") + 1))
    mixed = real[np.random.default_rng(1).integers(len(real), size=(2, DISTINCT))].mean(axis=0)
    lines = [",".join(f"{value:.5f}" for value in row) for row in mixed]
    with path.open("w") as file:
        file.write(header + "\n")
        for scan in range(count):
            sample = scan % (count // 2)
            file.write(f"soil_{sample:07},{lines[sample % DISTINCT]}{scan:07}\n")


def measure(*words: object) -> list[object]:
    run = timed_with_peak([PROGRAM, *words, "--threads", 1])
    return [run.cpu, run.peak_mb]


def run(folder: Path) -> None:
    scans, model, rows = folder / "scans.csv", folder / "model.loam", []
    library = [DATA / "library.csv.gz", "--lab", DATA / "lab.csv", "--axis", "nm", "--signal", "absorbance"]
    for recipe, counts in RUNS.items():
        steps = ["--steps", f"resample:{GRID},snv,savgol:1:2:5"]
        timed([PROGRAM, "train", *library, "--property", "carbon_pct", *steps, *recipe.split(), "-o", model])
        for count in counts:
            write_scans(scans, count)
            words = ["predict", model, scans, "-o", folder / "out.csv"]
            whole = measure(*words, "--at-once", count) if count <= 100_000 else ["", ""]
            rows.append([f"`{recipe}`", f"{count:,}", *measure(*words), *whole])
    print_table("predict on one core", ["Model", "Scans", "CPU s", "Peak MB", "In one piece: s", "MB"], rows)
