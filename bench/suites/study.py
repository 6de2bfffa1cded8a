"""The three strategies beside resemble: LUCAS is the outside library, and NEON the regions."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness import PEERS, PROGRAM, SETS, print_table, r_package, timed

LUCAS, NEON = SETS / "mir-lucas-woodwell", SETS / "mir-neon-woodwell"
CARBON = "organic_carbon_g_kg"

# NEON's sites by where they lie (model-labelled). Puerto Rico counts as south, Alaska and Hawaii as west.
REGIONS = {
    "north-east": "BART BLAN HARV MLBS SCBI SERC STEI TREE UNDE",
    "south": "DELA DSNY GRSM GUAN JERC LAJA LENO ORNL OSBS TALL",
    "plains": "CLBJ CPER DCFS KONA KONZ NOGP OAES STER UKFS WOOD",
    "west": "ABBY BARR BONA DEJU HEAL JORN MOAB NIWO ONAQ PUUM RMNP SJER SOAP SRER TEAK TOOL WREF YELL",
}


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def write(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def run(folder: Path) -> None:
    region_of = {site: region for region, sites in REGIONS.items() for site in sites.split()}
    samples = [
        (row["sample_id"], row[CARBON], region_of.get(row["site"], ""))
        for row in read(LUCAS / "samples.csv") + read(NEON / "samples.csv")
    ]
    lab = write(folder / "lab.csv", [("sample_id", CARBON, "region"), *samples])
    spectra = [LUCAS / "spectra.csv", NEON / "spectra.csv"]
    options = ["--lab", lab, "--property", CARBON, "--preset", "summerauer2021", "--regions", "region"]
    timing = timed(
        [PROGRAM, "validate", *spectra, *options, "--predictions", folder / "p.csv", "--threads", 1]
    )
    figures = csv.DictReader(timing.output.splitlines())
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
    versions = ", ".join(f"{name} {r_package(name)}" for name in ("resemble", "prospectr"))
    sheet = write(folder / "roles.csv", [("sample_id", "carbon", "role"), *roles])
    reading, working = map(float, timed(["Rscript", PEERS / "study.R", *spectra, sheet]).output.split())
    theirs = reading + working * len(predictions) / len(scored)
    print_table(
        f"From the CSV files, one core, CPU seconds; {versions}",
        ["R", "loamspec", "Times faster", "R is timed on"],
        [
            [
                round(theirs),
                timing.cpu,
                theirs / timing.cpu,
                f"{len(scored)} of {len(predictions)} predictions",
            ]
        ],
    )
