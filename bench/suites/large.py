"""Each command on a simulated library of 100,000 spectra, and on a tenth of it (docs/large-libraries.md)."""

import os
from dataclasses import dataclass
from pathlib import Path

from harness import PEERS, PROGRAM, Command, print_table, r_package, timed, timed_with_peak
from large_library import BANDS, PROPERTIES, Simulated, simulated

SMALL, LARGE = 10_000, 100_000
NEW = 1000
PEER_SAMPLES = 10, 110  # The peer's time a sample is the difference, so its fixed costs are left out.


@dataclass
class Recipe:
    name: str
    options: list[str]
    bands: int  # Of the pretreated spectra.


DEFAULT = Recipe("default", [], 426)
PRESET = Recipe("preset", ["--preset", "summerauer2021"], 197)
GLOBAL = Recipe("`--method pls`", ["--method", "pls"], 420)


@dataclass
class Cost:
    seconds: float
    peak_mb: float


def cost(*words: object) -> Cost:
    run = timed_with_peak([PROGRAM, *words, "--threads", 1, "--quiet"])
    return Cost(run.cpu, run.peak_mb)


def labelled(library: Simulated, properties: int = 1, gaps: bool = False) -> list[object]:
    sheet = library.lab_with_gaps if gaps else library.lab
    return [library.spectra, "--lab", sheet, "--property", ",".join(PROPERTIES[:properties])]


def predict(model: Path, count: int = NEW) -> Cost:
    return cost("predict", model, simulated("new", count).spectra)


def growth_row(name: str, small: Cost, large: Cost, bands: int) -> list[object]:
    allowed = min(2000, 2 * LARGE * bands * 8 / 2**20 + 300)
    growth = [large.seconds / small.seconds, large.peak_mb / small.peak_mb]
    return [
        name,
        small.seconds,
        large.seconds,
        round(small.peak_mb),
        round(large.peak_mb),
        round(allowed),
        *growth,
    ]


def print_growth(rows: list[list[object]], title: str, sizes: tuple[str, str]) -> None:
    header = [*(f"{size}: s" for size in sizes), *(f"{size}: MB" for size in sizes), "MB allowed"]
    print_table(title, ["Command", *header, "Times the time", "Times the memory"], rows)


def model_path(folder: Path, recipe: Recipe, size: int = LARGE) -> Path:
    return folder / f"{recipe.bands}-{size}.loam"


def time_models(folder: Path, recipe: Recipe) -> tuple[list[list[object]], Cost, Cost]:
    """Rows of the table, and the costs of training and predicting on the large library."""
    trained, predicted, validated = [], [], []
    for size in SMALL, LARGE:
        library, model = labelled(simulated("library", size)), model_path(folder, recipe, size)
        trained.append(cost("train", *library, *recipe.options, "-o", model))
        predicted.append(predict(model))
        validated.append(cost("validate", *library, *recipe.options))
    costs = {"train": trained, "predict": predicted, "validate": validated}
    rows = [
        growth_row(f"`{name}`, {recipe.name}", one, other, recipe.bands)
        for name, (one, other) in costs.items()
    ]
    return rows, trained[1], predicted[1]


def time_studies() -> list[list[object]]:
    # The command, whether it takes the sheet, and the bands that it works on.
    studies = [
        ("select --n 100", False, BANDS),
        ("select --n 100 --method kennard-stone --preset summerauer2021", False, PRESET.bands),
        ("explore", False, BANDS),
        ("tune steps", True, 300),
        ("tune window --preset summerauer2021", True, PRESET.bands),
    ]
    rows = []
    for command, needs_sheet, bands in studies:
        libraries = [simulated("library", size) for size in (SMALL, LARGE)]
        inputs = [labelled(library) if needs_sheet else [library.spectra] for library in libraries]
        small, large = (cost(*command.split(), *words) for words in inputs)
        rows.append(growth_row(f"`{command}`", small, large, bands))
    return rows


def resemble_seconds_a_sample(folder: Path) -> float:
    """It gets the library on the recipe's grid, as reading and resampling are not counted."""
    library, gridded = simulated("library", LARGE), folder / "gridded.csv"
    timed([PROGRAM, "read", library.spectra, "--grid", "4000:600:16", "-o", gridded])
    recipe, seconds = ["resample:4000:600:16,savgol:2:2:17,msc", "150:500:10", "5:30"], []
    for count in PEER_SAMPLES:
        files = [gridded, library.lab, simulated("new", count).spectra]
        run = timed(["Rscript", PEERS / "local.R", "simpls", *files, PROPERTIES[0], *recipe])
        seconds.append(float(run.output.split()[1]))
    return (seconds[1] - seconds[0]) / (PEER_SAMPLES[1] - PEER_SAMPLES[0])


def uncached_seconds(model: Path, command: Command) -> float:
    seconds = []
    for _ in range(5):
        with model.open() as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        seconds.append(timed(command).wall)
    return sorted(seconds)[len(seconds) // 2]


def start_rows(folder: Path, recipe: Recipe) -> list[list[object]]:
    model = model_path(folder, recipe)
    size = model.stat().st_size
    one: Command = [PROGRAM, "predict", model, simulated("new", 1).spectra, "--quiet"]
    passing, keeping = (["dd", f"if={model}", "of=/dev/null", f"bs={block}"] for block in ("1M", size))
    cached = timed(one, repeats=9).wall
    cases = {
        "On disk": (uncached_seconds(model, passing), uncached_seconds(model, one)),
        "Cached, read into memory": (timed(keeping, repeats=9).wall, cached),
        "Cached, read and dropped": (timed(passing, repeats=9).wall, cached),
    }
    name = f"{recipe.name.capitalize()}, {size / 2**20:.0f} MB"
    return [[name, case, 1e3 * read, 1e3 * own, own / read] for case, (read, own) in cases.items()]


def properties_row(folder: Path, recipe: Recipe, gaps: bool, alone: tuple[Cost, Cost]) -> list[object]:
    library, model = simulated("library", LARGE), folder / "ten.loam"
    if gaps:  # The middle property has the mean share of gaps.
        middle = [library.spectra, "--lab", library.lab_with_gaps, "--property", PROPERTIES[4]]
        alone = cost("train", *middle, *recipe.options, "-o", model), predict(model)
    ten = cost("train", *labelled(library, 10, gaps), *recipe.options, "-o", model), predict(model)
    shares = [together.seconds / (10 * one.seconds) for together, one in zip(ten, alone, strict=True)]
    both = sum(run.seconds for run in ten) / (10 * sum(run.seconds for run in alone))
    name = recipe.name.capitalize() + (", each with its own gaps" if gaps else "")
    return [name, *(run.seconds for run in ten), *shares, both, round(max(run.peak_mb for run in ten))]


def run(folder: Path) -> None:
    rows, alone = [], {}
    for recipe in DEFAULT, PRESET, GLOBAL:
        own_rows, *costs = time_models(folder, recipe)
        rows += own_rows
        alone[recipe.name] = costs[0], costs[1]
    print_growth(rows + time_studies(), "Ten times the library, on one core", (f"{SMALL:,}", f"{LARGE:,}"))

    rows = [
        growth_row(
            f"`predict`, {recipe.name}",
            alone[recipe.name][1],
            predict(model_path(folder, recipe), 10 * NEW),
            recipe.bands,
        )
        for recipe in (DEFAULT, PRESET)
    ]
    print_growth(rows, "Ten times the new samples", (f"{NEW:,}", f"{10 * NEW:,}"))

    versions = {name: r_package(name) for name in ("prospectr", "resemble")}
    theirs, own = resemble_seconds_a_sample(folder), alone[PRESET.name][1].seconds / NEW
    training = alone[DEFAULT.name][0].seconds
    rows = [
        ["The preset, a sample", theirs, own, theirs / own],
        [
            "Its 3,000 samples, and our training of the default",
            3000 * theirs,
            training,
            3000 * theirs / training,
        ],
    ]
    header = ["Work", "resemble, s", "loamspec, s", "Times faster"]
    print_table(f"Beside resemble {versions['resemble']}", header, rows)

    header = ["Model", "Its file is", "Reading it, ms", "One sample, ms", "Times a reading"]
    rows = start_rows(folder, DEFAULT) + start_rows(folder, PRESET)
    print_table("One sample in a new process, on all cores", header, rows)

    cases = [(DEFAULT, False), (PRESET, False), (GLOBAL, False), (DEFAULT, True), (PRESET, True)]
    rows = [properties_row(folder, recipe, gaps, alone[recipe.name]) for recipe, gaps in cases]
    header = ["Model", "`train`, s", "`predict`, s", "Share: `train`", "`predict`", "Both", "Peak MB"]
    print_table("Ten properties, and their share of ten runs of one", header, rows)
