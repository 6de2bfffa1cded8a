"""The default method on the tasks of ../shared/accuracy: errors, intervals, verdicts, spikes and time."""

import csv
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from harness import PEERS, PROGRAM, SETS, SHARED, print_table, r_package, timed

Row = dict[str, str]
ACCURACY = SHARED / "accuracy"
VERDICTS = ("ok", "caution", "outside")

# Sets and properties that had no part in designing the method, with the column that groups their samples.
UNSEEN = [
    ("nir-uganda", "total_carbon_g_kg", "site"),
    ("mir-limesoda-nrw", "clay_pct", ""),
    ("mir-lucas-woodwell", "silt_pct", ""),
    ("mir-neon-woodwell", "sand_pct", "site"),
    ("visnir-australia-geeves", "sand_pct", ""),
    ("mir-yamsys", "total_nitrogen_g_kg", ""),
    ("mir-yamsys", "ph_h2o", ""),
    ("mir-yamsys", "cec_eff_cmolc_kg", ""),
    ("mir-peat-redox", "total_nitrogen_pct", "site"),
]


@dataclass
class Outcome:
    task: Row
    rows: list[Row]  # Predictions, each with its `measured`.
    cpu: float


def read(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def rmse(rows: Iterable[Row]) -> float:
    return math.sqrt(fmean((float(row["prediction"]) - float(row["measured"])) ** 2 for row in rows))


def coverage(rows: Iterable[Row]) -> float:
    return 100 * fmean(float(row["lower"]) <= float(row["measured"]) <= float(row["upper"]) for row in rows)


def worst_third(rows: list[Row]) -> float:
    rising = sorted(rows, key=lambda row: float(row["prediction"]))
    return min(coverage(rising[i * len(rows) // 3 : (i + 1) * len(rows) // 3]) for i in range(3))


def share(rows: list[Row], verdict: str) -> float:
    return 100 * fmean(row["verdict"] == verdict for row in rows)


def title(task: Row) -> str:
    return f"{task['library']}{' to ' + task['test_set'] if task.get('test_set') else ''}, {task['property']}"


def loamspec(*arguments: object) -> float:
    """Runs the program on one thread, and returns its CPU seconds."""
    return timed([PROGRAM, *arguments, "--threads", 1, "--quiet"]).cpu


def task_of(name: str, column: str, group: str) -> Row:
    listed = {task["library"]: task for task in read(ACCURACY / "tasks.csv")}
    units = listed.get(name, {"axis": "cm-1", "signal": "absorbance"})
    return {
        "library": name,
        "property": column,
        "group": group,
        "axis": units["axis"],
        "signal": units["signal"],
    }


def library(task: Row) -> list[object]:
    folder = SETS / task["library"]
    words = [folder / "spectra.csv", "--lab", folder / "samples.csv", "--property", task["property"]]
    return [
        *words,
        *(word for name in ("group", "axis", "signal") if task[name] for word in (f"--{name}", task[name])),
    ]


def validate(task: Row, folder: Path, *options: object) -> Outcome:
    cpu = loamspec("validate", *library(task), *options, "--predictions", folder / "held.csv")
    return Outcome(task, read(folder / "held.csv"), cpu)


def measured(task: Row) -> dict[str, str]:
    sheet = read(SETS / task["test_set"] / "samples.csv")
    return {row["sample_id"]: row[task["test_property"]] for row in sheet if row[task["test_property"]]}


def transfer(task: Row, folder: Path, *options: object) -> Outcome:
    model, out, values = folder / "model.loam", folder / "new.csv", measured(task)
    cpu = loamspec("train", *library(task), "-o", model)
    cpu += loamspec("predict", model, SETS / task["test_set"] / "spectra.csv", *options, "-o", out)
    scored = [row for row in read(out) if row["sample_id"] in values and row.get("basis") != "measured"]
    return Outcome(task, [row | {"measured": values[row["sample_id"]]} for row in scored], cpu)


def attempt(task: Row, folder: Path) -> Outcome:
    if task["test_set"]:
        return transfer(task, folder)
    return validate(task, folder, "--folds", ACCURACY / "folds" / f"{task['library']}.csv")


def report_errors(name: str, outcomes: list[Outcome]) -> None:
    peers = [column for column in outcomes[0].task if column.startswith("rmse_")]
    lines: list[list[object]] = []
    ratios = []
    for outcome in outcomes:
        errors = [rmse(outcome.rows), *(float(outcome.task[peer]) for peer in peers)]
        ratios.append([error / min(errors[1:]) for error in errors])
        lines.append([title(outcome.task), *errors, ratios[-1][0]])
    lines.append(["Score", *map(geometric_mean, zip(*ratios, strict=True)), ""])
    print_table(
        f"RMSE {name}", ["Task", "loamspec", *(peer[5:] for peer in peers), "To the best peer"], lines
    )


def report_trust(name: str, outcomes: list[Outcome]) -> None:
    figures = [
        [
            coverage(outcome.rows),
            worst_third(outcome.rows),
            coverage(row for row in outcome.rows if row["verdict"] in VERDICTS[:2]),
            *(share(outcome.rows, verdict) for verdict in VERDICTS[1:]),
        ]
        for outcome in outcomes
    ]
    lines = [[title(outcome.task), *own] for outcome, own in zip(outcomes, figures, strict=True)]
    header = ["Task", "Covered", "In the worst third", "Of ok and caution", "Caution", "Outside"]
    print_table(
        f"Intervals and verdicts {name}, %",
        header,
        [*lines, ["Mean", *map(fmean, zip(*figures, strict=True))]],
    )
    relative: dict[str, list[float]] = {verdict: [] for verdict in VERDICTS}
    for outcome in outcomes:
        usual = rmse(row for row in outcome.rows if row["verdict"] == "ok")
        for row in outcome.rows:
            relative[row["verdict"]].append((rmse([row]) / usual) ** 2)
    by_verdict = [
        [verdict, len(squares), math.sqrt(fmean(squares))] for verdict, squares in relative.items() if squares
    ]
    print_table(f"Errors by verdict {name}", ["Verdict", "Predictions", "RMSE, to that of ok"], by_verdict)


def report_peat(folder: Path) -> None:
    loamspec(
        "train",
        *library(task_of("mir-neon-woodwell", "organic_carbon_g_kg", "site")),
        "-o",
        folder / "soils.loam",
    )
    loamspec(
        "predict", folder / "soils.loam", SETS / "mir-peat-redox" / "spectra.csv", "-o", folder / "peat.csv"
    )
    outside = share(read(folder / "peat.csv"), "outside")
    print(f"\nPeats that a model of the NEON soils calls outside: {outside:.0f} %")


def report_unseen(folder: Path) -> None:
    lines = []
    for name, column, group in UNSEEN:
        task = task_of(name, column, group)
        own, local, pls = (
            validate(task, folder, "--folds", 5, "--method", m).rows for m in ("auto", "local", "pls")
        )
        errors = [rmse(own), rmse(local), rmse(pls)]
        lines.append(
            [
                title(task),
                *errors,
                errors[0] / min(errors[1:]),
                *map(coverage, (own, local, pls)),
                share(own, "outside"),
            ]
        )
    header = ["Task", "auto", "local", "pls", "To the better", "Covered, %", "local's", "pls's", "Outside, %"]
    print_table("RMSE on unseen tasks, in five folds", header, lines)


def resemble(*arguments: object) -> float:
    return float(timed(["Rscript", PEERS / "accuracy.R", *arguments]).output)


def spiked(task: Row, folder: Path) -> Outcome:
    chosen, sheet, values = folder / "chosen.csv", folder / "spikes.csv", measured(task)
    loamspec("select", SETS / task["test_set"] / "spectra.csv", "--n", 20, "-o", chosen)
    lines = [f"{row['sample_id']},{values.get(row['sample_id'], '')}\n" for row in read(chosen)]
    sheet.write_text(f"sample_id,{task['property']}\n{''.join(lines)}")
    return transfer(task, folder, "--spike", sheet)


def report_spikes(tasks: list[Row], folder: Path) -> None:
    lines = []
    for task in tasks:
        rows = spiked(task, folder).rows
        sets = (SETS / task["library"], task["property"], SETS / task["test_set"], task["test_property"])
        lines.append(
            [title(task), rmse(rows), resemble("spiked", *sets, folder / "chosen.csv"), coverage(rows)]
        )
    print_table("RMSE with 20 spikes", ["Task", "loamspec", "resemble", "Covered, %"], lines)


def published_seconds(outcome: Outcome) -> float:
    """Scaled up from the cost of 30 more samples, so reading and all fixed costs count for nothing."""
    task, folder = outcome.task, SETS / outcome.task["library"]
    size = sum(bool(row[task["property"]]) for row in read(folder / "samples.csv"))
    if not task["test_set"]:
        size -= len(outcome.rows) // len({row["fold"] for row in outcome.rows})
    return len(outcome.rows) * resemble("published", folder, task["property"], task["signal"], size)


def run(folder: Path) -> None:
    outcomes = [attempt(task, folder) for task in read(ACCURACY / "tasks.csv")]
    within = [outcome for outcome in outcomes if not outcome.task["test_set"]]
    across = [outcome for outcome in outcomes if outcome.task["test_set"]]
    for name, some in (("within a library", within), ("in another region", across)):
        report_errors(name, some)
        report_trust(name, some)
    report_peat(folder)
    report_unseen(folder)
    print(f"\nCPU seconds for the {len(outcomes)} tasks: {sum(outcome.cpu for outcome in outcomes):.0f}")
    if version := r_package("resemble"):
        print(f"resemble {version}, published recipe: {sum(map(published_seconds, outcomes)):.0f}")
        report_spikes([outcome.task for outcome in across], folder)
