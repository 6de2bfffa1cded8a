"""Each step beside prospectr, on spectra that are already in memory."""

from pathlib import Path

import numpy as np
from harness import BUILD, PEERS, PROGRAM, SETS, print_table, r_package, timed

SPECTRA = SETS / "visnir-australia-geeves" / "spectra.csv"
COPIES = 8
STEPS = [
    "resample:400:2450:7.3",
    "resample:400.5:2450:1",
    "resample:400.5:2450:1:linear",
    "crop:400:2450",
    "cut:1800:1950",
    "savgol:1:2:11",
    "savgol:2:2:35",
    "moving-average:11",
    "gap-segment:2:5:3",
    "snv",
    "msc",
    "snv,detrend:2",
    "continuum:reflectance",
    "continuum:absorbance",
    "splice:1000:1830",
]


def seconds(output: str) -> dict[str, float]:
    return {step: float(value) for step, value in map(str.split, output.splitlines())}


def difference(step: str, theirs: Path) -> float:
    """The largest difference from prospectr's values, over the largest value."""
    expected = np.loadtxt(theirs, delimiter=",")
    lines = timed([PROGRAM, "preprocess", SPECTRA, "--steps", step, "--digits", 17]).output.splitlines()
    ours = np.array([line.split(",")[1:] for line in lines[1 : len(expected) + 1]], dtype=float)
    return float(np.abs(ours - expected).max() / np.abs(expected).max())


def run(folder: Path) -> None:
    version = r_package("prospectr")
    theirs = seconds(timed(["Rscript", PEERS / "steps.R", SPECTRA, COPIES, folder, *STEPS]).output)
    ours = seconds(timed([BUILD / "bench" / "time_steps", SPECTRA, COPIES, "none", *STEPS]).output)
    print_table(
        f"Steps on {COPIES} copies of {SPECTRA.parent.name}, one core, CPU time",
        ["Step", f"prospectr {version}, ms", "loamspec, ms", "Times faster", "Over a copy", "Difference"],
        [
            [
                f"`{step}`",
                round(1000 * theirs[step]),
                1000 * ours[step],
                theirs[step] / ours[step],
                ours[step] / ours["none"],
                f"{difference(step, folder / f'{number}.csv'):.0e}",
            ]
            for number, step in enumerate(STEPS, 1)
        ],
    )
