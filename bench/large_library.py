"""A library the size of the largest national ones. It is simulated, and good for timing only.

Each spectrum is a random mixture of three real ones, with a shift, a gain and noise of its own.
"""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import PROGRAM, SETS, TOOLS, timed
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

GRID = "4000:600:2"
BANDS = 1701
PROPERTIES = [f"property_{letter}" for letter in "abcdefghij"]
REAL_SETS = ["mir-lucas-woodwell", "mir-neon-woodwell"]
ROWS_AT_ONCE = 2000
DECIMALS = 5


@dataclass
class Simulated:
    spectra: Path
    lab: Path  # Ten properties, and a `site` and `region` for each sample.
    lab_with_gaps: Path  # The same, but each property lacks its own 5 to 50 % of the samples.


def real_spectra() -> tuple[str, Matrix]:
    tables = [SETS / name / "spectra.csv" for name in REAL_SETS]
    header, body = timed([PROGRAM, "read", *tables, "--grid", GRID]).output.split("\n", 1)
    return header, np.loadtxt(io.StringIO(body), delimiter=",", usecols=range(1, BANDS + 1))


def as_lines(ids: list[str], spectra: Matrix) -> bytes:
    """Fixed-width cells, built digit by digit: `savetxt` would take minutes."""
    whole = np.rint(spectra.clip(0, 9) * 10**DECIMALS).astype(np.int32)
    cells = np.empty((*whole.shape, DECIMALS + 3), np.uint8)
    cells[..., 0], cells[..., 2] = ord(","), ord(".")
    for place in [*range(DECIMALS + 2, 2, -1), 1]:
        whole, digit = np.divmod(whole, 10)
        cells[..., place] = digit + ord("0")
    return b"".join(name.encode() + row.tobytes() + b"\n" for name, row in zip(ids, cells, strict=True))


def property_values(real: Matrix, mixtures: Matrix, random: np.random.Generator) -> Matrix:
    """Each is a curved function of one band against the spectrum's mean, skewed as carbon is."""
    bands = np.linspace(200, BANDS - 100, len(PROPERTIES)).astype(int)
    real_traits, traits = (rows[:, bands] / rows.mean(axis=1, keepdims=True) for rows in (real, mixtures))
    scores = (traits - real_traits.mean(axis=0)) / real_traits.std(axis=0)
    return np.array(10 * np.exp(0.5 * scores + random.normal(0, 0.1, scores.shape)))


def write_sheet(path: Path, ids: list[str], sites: list[int], values: Matrix) -> None:
    with path.open("w") as file:
        file.write(",".join(["sample_id", "site", "region", *PROPERTIES]) + "\n")
        for name, site, row in zip(ids, sites, values.tolist(), strict=True):
            cells = ("" if np.isnan(value) else f"{value:.4g}" for value in row)
            file.write(f"{name},site_{site},region_{site % 4},{','.join(cells)}\n")


def write(files: Simulated, name: str, count: int) -> None:
    header, real = real_spectra()
    random = np.random.default_rng(list(name.encode()))
    ids = [f"{name}_{number:07}" for number in range(count)]
    values, sites = [], []
    partial = files.spectra.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(header.encode() + b"\n")
        for first in range(0, count, ROWS_AT_ONCE):
            rows = min(ROWS_AT_ONCE, count - first)
            parents, shares = random.integers(len(real), size=(rows, 3)), random.dirichlet([0.7] * 3, rows)
            mixtures = np.einsum("rp,rpb->rb", shares, real[parents])
            values.append(property_values(real, mixtures, random))
            sites += parents[np.arange(rows), shares.argmax(axis=1)].tolist()
            scans = mixtures * random.normal(1, 0.03, (rows, 1)) + random.normal(0, 0.02, (rows, 1))
            file.write(as_lines(ids[first : first + rows], scans + random.normal(0, 0.001, scans.shape)))
    complete = np.concatenate(values)
    write_sheet(files.lab, ids, sites, complete)
    is_gap = random.uniform(size=complete.shape) < np.linspace(0.05, 0.5, len(PROPERTIES))
    write_sheet(files.lab_with_gaps, ids, sites, np.where(is_gap, np.nan, complete))
    partial.rename(files.spectra)


def simulated(name: str, count: int) -> Simulated:
    """Sets of different names share no sample. They are kept for later runs: 100,000 take 1.4 GB."""
    folder = TOOLS / "simulated" / f"{name}-{count}"
    files = Simulated(folder / "spectra.csv", folder / "lab.csv", folder / "lab_with_gaps.csv")
    if not files.spectra.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write(files, name, count)
    return files
