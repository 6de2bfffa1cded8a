"""The library study beside resemble and prospectr: LUCAS is the outside library, and NEON the regions."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import PEERS, PROGRAM, SETS, print_table, r_package, timed

LUCAS, NEON = SETS / "mir-lucas-woodwell", SETS / "mir-neon-woodwell"
CARBON = "organic_carbon_g_kg"
TUNING = [LUCAS / "spectra.csv", "--lab", LUCAS / "samples.csv", "--property", f"{CARBON},clay_pct"]
RESAMPLE = "resample:4000:600:16,"
TIMED_CHAINS = 16
SIMULATED, CHOSEN = (10_000, 2000), 100

# NEON's sites by where they lie (model-labelled). Puerto Rico counts as south, Alaska and Hawaii as west.
REGIONS = {
    "north-east": "BART BLAN HARV MLBS SCBI SERC STEI TREE UNDE",
    "south": "DELA DSNY GRSM GUAN JERC LAJA LENO ORNL OSBS TALL",
    "plains": "CLBJ CPER DCFS KONA KONZ NOGP OAES STER UKFS WOOD",
    "west": "ABBY BARR BONA DEJU HEAL JORN MOAB NIWO ONAQ PUUM RMNP SJER SOAP SRER TEAK TOOL WREF YELL",
}

Row = list[object]


@dataclass
class PeerRun:
    reading: float
    working: float
    found: list[str]

    def scaled(self, factor: float = 1) -> float:
        return self.reading + factor * self.working


def peer(*arguments: object) -> PeerRun:
    times, found = timed(["Rscript", PEERS / "study.R", *arguments]).output.splitlines()[-2:]
    reading, working = map(float, times.split())
    return PeerRun(reading, working, found.split())


def ours(*arguments: object, repeats: int = 3) -> tuple[float, list[dict[str, str]]]:
    timing = timed([PROGRAM, *arguments, "--threads", 1], repeats=repeats)
    return timing.cpu, list(csv.DictReader(timing.output.splitlines()))


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def write(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def compared(work: str, theirs: float, seconds: float, remark: str) -> Row:
    return [work, round(theirs) if theirs > 100 else theirs, seconds, round(theirs / seconds), remark]


def strategies(folder: Path) -> list[Row]:
    region_of = {site: region for region, sites in REGIONS.items() for site in sites.split()}
    samples = [
        (row["sample_id"], row[CARBON], region_of.get(row["site"], ""))
        for row in read(LUCAS / "samples.csv") + read(NEON / "samples.csv")
    ]
    lab = write(folder / "lab.csv", [("sample_id", CARBON, "region"), *samples])
    spectra = [LUCAS / "spectra.csv", NEON / "spectra.csv"]
    options = ["--lab", lab, "--property", CARBON, "--preset", "summerauer2021", "--regions", "region"]
    seconds, figures = ours("validate", *spectra, *options, "--predictions", folder / "p.csv", repeats=1)
    numbers = ["rmse", "bias", "mae", "r2", "rpiq", "nn_rmse"]
    print_table(
        "The three strategies: organic carbon in g/kg",
        ["region", "strategy", "spikes", "n", *numbers],
        [
            [row["region"], row["strategy"], row["spikes"], row["n"], *(float(row[name]) for name in numbers)]
            for row in figures
            if row["spikes"] in ("0", "20")
        ],
    )

    predictions = read(folder / "p.csv")
    region = predictions[0]["region"]
    scored = {row["sample_id"] for row in predictions if row["region"] == region}
    roles = [(i, y, "new" if i in scored else "spike" if r == region else "library") for i, y, r in samples]
    theirs = peer("spiked", *spectra, write(folder / "roles.csv", [("sample_id", "carbon", "role"), *roles]))
    remark = f"timed on {len(scored)} of {len(predictions)} predictions"
    return [compared("The three strategies", theirs.scaled(len(predictions) / len(scored)), seconds, remark)]


def tune_steps() -> list[Row]:
    seconds, ranking = ours("tune", "steps", *TUNING, "--new", NEON / "spectra.csv")
    part = ranking[:: len(ranking) // TIMED_CHAINS + 1]
    chains = [row["steps"].removeprefix(RESAMPLE) for row in part]
    files = [LUCAS / "spectra.csv", LUCAS / "samples.csv", NEON / "spectra.csv"]
    factor, remark = len(ranking) / len(part), f"timed on {len(part)} of {len(ranking)} chains"
    return [
        compared("`tune steps`", peer("steps-cv", *files, *chains).scaled(factor), seconds, remark),
        compared(
            "The same, the peer without cross-validation",
            peer("steps", *files, *chains).scaled(factor),
            seconds,
            remark,
        ),
    ]


def tune_window() -> list[Row]:
    seconds, windows = ours("tune", "window", *TUNING, "--preset", "summerauer2021", repeats=5)
    theirs = peer("window", LUCAS / "spectra.csv", LUCAS / "samples.csv")
    same = np.allclose([float(row[f"rmsd_{CARBON}"]) for row in windows], np.array(theirs.found, float))
    return [compared("`tune window`", theirs.scaled(), seconds, "same errors" if same else "OTHER ERRORS")]


def simulated_spectra(folder: Path, count: int) -> Path:
    """Mixtures of three NEON spectra each, with noise."""
    steps = ["--steps", RESAMPLE + "snv"]
    header, *lines = timed([PROGRAM, "preprocess", NEON / "spectra.csv", *steps]).output.splitlines()
    real = np.array([line.split(",")[1:] for line in lines], float)
    random = np.random.default_rng(1)
    mixed = np.einsum(
        "ij,ijk->ik", random.dirichlet([1] * 3, count), real[random.integers(len(real), size=(count, 3))]
    )
    mixed += random.normal(0, 0.01, mixed.shape)
    rows = ([f"s{i}", *row] for i, row in enumerate(mixed.round(5).tolist()))
    return write(folder / f"simulated{count}.csv", [header.split(","), *rows])


def selections(folder: Path) -> list[Row]:
    results = []
    for count in SIMULATED:
        path = simulated_spectra(folder, count)
        seconds, chosen = ours("select", path, "--n", CHOSEN, "--method", "kennard-stone")
        theirs = peer("kennard-stone", path, CHOSEN)
        same = {row["sample_id"] for row in chosen} == set(theirs.found)
        work = f"Kennard-Stone, {CHOSEN} of {count:,} simulated"
        results.append(compared(work, theirs.scaled(), seconds, "same samples" if same else "OTHER SAMPLES"))
    return results


def run(folder: Path) -> None:
    peers = ", ".join(f"{name} {r_package(name)}" for name in ("resemble", "prospectr", "pls", "data.table"))
    print_table(
        f"From the CSV files, one core, CPU seconds; {peers}",
        ["Work", "R", "loamspec", "Times faster", "Remark"],
        strategies(folder) + tune_steps() + tune_window() + selections(folder),
    )
