"""Writes tests/saved/FORMAT/: a small model of each method and layout, trained on simulated soils.

Run it once for each new format version. A folder that was released is never written again.
"""

import gzip
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from support import ROOT, loamspec, simulated_soils, write_spectra, write_table

SAVED = ROOT / "tests" / "saved"
FINE, COARSE = np.arange(4000.0, 599, -40), np.array([3600.0, 2900, 1600])
BAYES = "--method bayes --steps bin:900 --chains 2 --draws 100 --keep-unconverged"

# The name, the library's size and axis, and the options. Large libraries are stored in ways of their own.
MODELS = [
    ("auto", 34, FINE, "--property carbon_g_kg,clay_pct --group site"),
    ("auto-large", 2100, COARSE, "--property stony,few_gaps --group half"),
    ("local", 34, FINE, "--property carbon_g_kg,clay_pct --method local --k 12,20 --components 1:4"),
    ("local-pca", 34, FINE, "--property clay_pct --method local --k 15 --distance pca:3 --steps msc"),
    ("local-large", 8000, COARSE, "--property stony --method local --k 20 --distance pca:1 --components 1"),
    ("pls", 34, FINE, "--property carbon_g_kg,clay_pct --method pls --transform log --steps snv,msc"),
    ("bayes", 34, FINE, f"--property carbon_g_kg {BAYES}"),
    ("bayes-shares", 34, FINE, f"--property silt_pct,clay_pct {BAYES} --family dirichlet"),
    ("line", 6, FINE, "--property carbon_g_kg --method line"),
]
UNITS = ["--axis", "cm-1", "--signal", "absorbance"]


def write_library(folder, count, axis):
    ids, _, values, amounts = simulated_soils(count, axis=axis)
    values = values.round(2 if count > 100 else 5)
    header = ["sample_id", "carbon_g_kg", "clay_pct", "silt_pct", "stony", "few_gaps", "site", "half"]
    sheet = []
    for i, (name, a) in enumerate(zip(ids, amounts.round(3), strict=True)):
        # A step keeps the trees of a large model, and so its file, small.
        stony = 1 + int(values[i, 0] > 1.9)
        clay = "" if i % 11 == 0 else 40 * a[2]
        sheet.append([name, 40 * a[0], clay, 50 * a[1], stony, "" if i % 50 == 0 else stony, i % 6, i < 30])
    return write_spectra(folder / "library.csv", ids, axis, values), write_table(
        folder / "lab.csv", header, sheet
    )


def save(out):
    out.mkdir(parents=True)
    for name, count, axis, options in MODELS:
        with TemporaryDirectory() as scratch:
            library, lab = write_library(Path(scratch), count, axis)
            model = Path(scratch) / "model.loam"
            loamspec("train", library, "--lab", lab, *UNITS, *options.split(), "-o", model)
            ids, _, values, _ = simulated_soils(3, seed=2, axis=axis)
            scans = write_spectra(out / f"{name}.scans.csv", ids, axis, values.round(5))
            loamspec("predict", model, scans, *UNITS, "--digits", 12, "-o", out / f"{name}.expected.csv")
            (out / f"{name}.loam.gz").write_bytes(gzip.compress(model.read_bytes(), mtime=0))


if __name__ == "__main__":
    save(SAVED / f"format-{int(sys.argv[1])}")
