"""How often `check` flags real scans, as they are and with simulated faults."""

import csv
import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, SETS, print_table, timed
from numpy.typing import NDArray

Array = NDArray[np.float64]
Fault = Callable[[Array, Array], Array]

RANDOM = np.random.default_rng(1)
MOST_SPOILED = 100
TO_ABSORBANCE = {"mir-limesoda-nrw": "reflectance-percent", "visnir-australia-geeves": "reflectance"}


def relief(values: Array) -> Array:
    return np.asarray(np.ptp(np.quantile(values, [0.01, 0.99], axis=1), axis=0)[:, None])


def band(axis: Array, centre: float, width: float) -> Array:
    return np.asarray(np.exp(-(((axis - centre) / width) ** 2)))


def vapour_lines(axis: Array) -> Array:
    """Lines 5 cm-1 wide and about 17 apart, under the two bands of water; the strongest is 1."""
    lines = sum(
        RANDOM.uniform(0.3, 1) * band(axis, c + RANDOM.uniform(-5, 5), 3) for c in range(1300, 4000, 17)
    )
    return np.asarray(lines * (band(axis, 1600, 220) + band(axis, 3760, 160)))


def co2_band(axis: Array) -> Array:
    return band(axis, 2361, 11) + 0.75 * band(axis, 2338, 14)


def clipped(values: Array) -> Array:
    return np.asarray(np.minimum(values, np.quantile(values, 0.9, axis=1)[:, None]))


def empty_cup(axis: Array, values: Array) -> Array:
    noise = relief(values) * RANDOM.normal(0, 0.001, (len(values), len(axis)))
    return np.asarray(values.mean(axis=1)[:, None] + noise)


# Sizes are shares of each scan's range of absorbance: about 1.3 for mineral soils in the mid infrared.
FAULTS: dict[str, Fault] = {
    "top tenth cut off": lambda _, x: clipped(x),
    "empty cup": empty_cup,
    "inverted": lambda _, x: np.asarray(x.max(axis=1)[:, None] + x.min(axis=1)[:, None] - x),
    "noise 1 %": lambda _, x: x + relief(x) * RANDOM.normal(0, 0.01, x.shape),
    "noise 5 %": lambda _, x: x + relief(x) * RANDOM.normal(0, 0.05, x.shape),
}
MID_FAULTS: dict[str, Fault] = {
    "CO2 10 %": lambda axis, x: x + 0.1 * relief(x) * co2_band(axis),
    "vapour 10 %": lambda axis, x: x + 0.1 * relief(x) * vapour_lines(axis),
}


def load(path: Path, name: str) -> tuple[list[str], Array, Array]:
    signal = TO_ABSORBANCE.get(name, "absorbance")
    table = timed([PROGRAM, "read", path, "--signal", signal, "--to-signal", "absorbance"]).output
    header, *rows = csv.reader(io.StringIO(table))
    return [row[0] for row in rows], np.array(header[1:], float), np.array([row[1:] for row in rows], float)


def faults_of(folder: Path, ids: list[str], axis: Array, values: Array, unit: str) -> list[str]:
    scans, figures = folder / "scans.csv", folder / "figures.csv"
    with scans.open("w") as file:
        rows = ([name, *row] for name, row in zip(ids, values.round(7).tolist(), strict=True))
        csv.writer(file).writerows([["sample_id", *axis], *rows])
    timed([PROGRAM, "check", scans, "--axis", unit, "--signal", "absorbance", "--scans", figures])
    return [row["fault"] for row in csv.DictReader(io.StringIO(figures.read_text()))]


def percent(faults: list[str]) -> str:
    return f"{100 * np.mean([bool(fault) for fault in faults]):.0f}"


def rates(folder: Path, name: str, path: Path) -> list[str]:
    ids, axis, values = load(path, name)
    unit = "nm" if axis.max() <= 2500 else "cm-1"
    honest = faults_of(folder, ids, axis, values, unit)
    some = values[RANDOM.permutation(len(values))[:MOST_SPOILED]]
    numbers = [f"s{i}" for i in range(len(some))]
    faults = FAULTS | (MID_FAULTS if name.startswith("mir") else {})
    found = [percent(faults_of(folder, numbers, axis, spoil(axis, some), unit)) for spoil in faults.values()]
    flagged = f"{sum(map(bool, honest))} of {len(honest)}"
    return [name, flagged, *found, *[""] * (len(FAULTS | MID_FAULTS) - len(found))]


def swapped_replicates(folder: Path) -> list[str]:
    """The last scan of each soil is replaced by one of another soil."""
    ids, axis, values = load(SETS / "mir-yamsys" / "spectra.csv", "mir-yamsys")
    last = list({name: row for row, name in enumerate(ids)}.values())
    order = RANDOM.permutation(last)
    values[order] = values[np.roll(order, 1)]
    faults = faults_of(folder, ids, axis, values, "cm-1")
    return [
        percent([faults[row] for row in last]),
        percent([f for row, f in enumerate(faults) if row not in last]),
    ]


def run(folder: Path) -> None:
    tables = {path.name: path / "spectra.csv" for path in sorted(SETS.iterdir())}
    tables["mir-peat-example"] = ROOT / "examples" / "peat" / "library.csv.gz"
    header = ["Set", "Flagged as they are", *FAULTS, *MID_FAULTS]
    print_table(
        "Simulated faults found, %", header, [rates(folder, name, path) for name, path in tables.items()]
    )
    print_table(
        "A swapped replicate, flagged %", ["The stranger", "Its siblings"], [swapped_replicates(folder)]
    )
