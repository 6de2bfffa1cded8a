"""The size of a report on 10,000 samples, and how soon it responds in Chromium."""

import csv
import gzip
import importlib
import sys
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, print_table, timed

EXAMPLE = ROOT / "examples" / "nirsoil"
SAMPLES = 10_000
PROPERTIES = "carbon_pct,nitrogen_g_kg,cec_meq_100g"

# Milliseconds from the start of loading, or from an action until the browser has laid out its outcome.
SHOWN = "return performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
DRAWN = "return performance.getEntriesByName('chart drawn').at(-1).startTime"
ACTION = "const start = performance.now(); {}; document.body.offsetHeight; return performance.now() - start"
SORT = ACTION.format("document.querySelector('.sorter').click()")
FILTER = ACTION.format("const box = document.querySelector('input'); box.value = '77'; box.oninput()")


def simulate_batch(path: Path) -> None:
    """Mixtures of pairs of the example's new soils."""
    with gzip.open(EXAMPLE / "new.csv.gz", "rt") as file:
        header, *rows = csv.reader(file)
    soils = np.array([row[1:] for row in rows], float)
    random = np.random.default_rng(1)
    first, second = soils[random.integers(len(soils), size=(2, SAMPLES))]
    mixed = first + random.uniform(0, 0.3, (SAMPLES, 1)) * (second - first)
    with path.open("w") as file:
        csv.writer(file).writerows(
            [header, *([f"mix{i}", *row] for i, row in enumerate(mixed.round(6).tolist()))]
        )


def run(folder: Path) -> None:
    scans, model, page = folder / "batch.csv", folder / "model.loam", folder / "report.html"
    simulate_batch(scans)
    recipe = [
        "--lab",
        EXAMPLE / "lab.csv",
        "--property",
        PROPERTIES,
        "--axis",
        "nm",
        "--signal",
        "absorbance",
    ]
    timed([PROGRAM, "train", EXAMPLE / "library.csv.gz", *recipe, "--method", "pls", "-o", model])
    predict = [PROGRAM, "predict", model, scans, "--threads", 1, "-o", folder / "out.csv"]
    plain, reporting = (timed(command, repeats=3).cpu for command in (predict, [*predict, "--report", page]))

    sys.path.append(str(ROOT / "tests" / "cli"))
    browser = importlib.import_module("browser").Browser(folder)
    try:
        runs = []
        for _ in range(5):
            browser.open(page)
            runs.append([browser.run(script) for script in (SHOWN, DRAWN, SORT, FILTER)])
    finally:
        browser.driver.quit()
    print_table(
        f"A report on {SAMPLES:,} simulated samples with three properties; times in ms, medians of five",
        ["MB", "Writing it", "Text and tables shown", "All charts drawn", "Sorting", "Filtering"],
        [
            [
                page.stat().st_size / 1e6,
                round(1000 * (reporting - plain)),
                *map(round, np.median(runs, axis=0)),
            ]
        ],
    )
