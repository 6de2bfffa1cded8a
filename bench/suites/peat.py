"""The Bayesian sampler beside CmdStan, and the paper's whole comparison."""

import csv
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import BUILD, PROGRAM, ROOT, SHARED, print_table, timed
from stan import STAN, compile_stan, horseshoe_data

TRAINING = SHARED / "data" / "peat" / "training"
CONTENTS = ("klason_lignin", "holocellulose")
SEEDS = range(1, 6)


@dataclass
class Fit:
    cpu: float
    ess: float
    rhat: float
    divergences: int


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#")))


def stan_data(content: str) -> dict[str, object]:
    bins = read_rows(SHARED / "expected" / "peat" / "binned20_training.csv")
    samples = read_rows(TRAINING / "samples.csv")
    kept = [row[f"exclude_{content}"] == "0" for row in samples]
    x = np.array([list(row.values())[1:] for row in bins], float)
    x = (x / x.std(0, ddof=1))[kept]
    y = np.array([row[content] for row in samples], float)[kept] / 100
    return horseshoe_data(x, y, 8)


def fit_stan(program: Path, content: str, folder: Path) -> Fit:
    """With the paper's settings. The ESS is the least of the variables that ours covers."""
    data, summary = folder / f"{content}.json", folder / f"{content}_summary.csv"
    data.write_text(json.dumps(stan_data(content)))
    outputs = [folder / f"{content}_{chain}.csv" for chain in range(4)]
    sampler = (
        "sample num_warmup=2000 num_samples=2000 adapt delta=0.99 algorithm=hmc engine=nuts max_depth=15"
    )
    cpu = 0.0
    for chain, output in enumerate(outputs):
        files = ["data", f"file={data}", "output", f"file={output}"]
        cpu += timed([program, *sampler.split(), f"id={chain + 1}", "random", "seed=1", *files]).cpu
    timed([STAN / "bin" / "stansummary", "--sig_figs=5", f"--csv_filename={summary}", *outputs])
    rows = [
        row for row in read_rows(summary) if row["name"].startswith(("b[", "alpha", "phi", "tau", "slab"))
    ]
    return Fit(
        cpu,
        min(float(row["ESS_bulk"]) for row in rows),
        max(float(row["R_hat"]) for row in rows),
        sum(row["divergent__"] == "1" for output in outputs for row in read_rows(output)),
    )


def fit_ours(content: str, seed: int, folder: Path) -> Fit:
    """The whole command is timed: reading, steps, warm-up, diagnostics, PSIS and saving."""
    inputs = [TRAINING / "spectra.csv", "--lab", TRAINING / "samples.csv", "--property", content]
    options = f"--preset teickner2022 --where exclude_{content}=0 --no-refit --threads 1 --seed {seed} --json"
    timing = timed([PROGRAM, "train", *inputs, *options.split(), "-o", folder / "model.loam"])
    (row,) = json.loads(timing.output)["validation"]
    return Fit(timing.cpu, row["ess_bulk_min"], row["rhat_max"], row["divergences"])


def sampler_row(content: str, name: str, fits: list[Fit], stan: Fit) -> list[object]:
    rates = [fit.ess / fit.cpu for fit in fits]
    return [
        content,
        name,
        float(np.median([fit.cpu for fit in fits])),
        round(min(fit.ess for fit in fits)),
        f"{max(fit.rhat for fit in fits):.4f}",
        sum(fit.divergences for fit in fits),
        float(np.median(rates)),
        min(rates) / (stan.ess / stan.cpu),
    ]


def time_samplers(folder: Path) -> float:
    """Returns Stan's mean time. It runs one seed, as that takes minutes."""
    program, rows, seconds = compile_stan(), [], []
    for content in CONTENTS:
        stan = fit_stan(program, content, folder)
        ours = [fit_ours(content, seed, folder) for seed in SEEDS]
        rows += [
            sampler_row(content, "CmdStan, 1 seed", [stan], stan),
            sampler_row(content, "loamspec, 5 seeds", ours, stan),
        ]
        seconds.append(stan.cpu)
    header = [
        "Content",
        "Sampler",
        "CPU s",
        "Least bulk ESS",
        "R-hat",
        "Divergences",
        "ESS a second",
        "Worst seed over Stan",
    ]
    print_table("The width-20 horseshoe", header, rows)
    return float(np.mean(seconds))


def time_comparison(folder: Path, stan_seconds: float) -> None:
    """Stan's time is that of its 11 horseshoe models at the width-20 rate, with no refits or other models."""
    path = f"PATH={BUILD}:{os.environ['PATH']}"
    cpu = timed(["env", "-C", folder, path, ROOT / "examples" / "peat" / "compare.sh", "--threads", 1]).cpu
    ours = {row["model"]: float(row["elpd"]) for row in read_rows(folder / "comparison.csv")}
    theirs = read_rows(SHARED / "expected" / "peat" / "models.csv")
    gap = max(abs(ours[f"{row['target']}-{row['model']}.loam"] - float(row["elpd_refit"])) for row in theirs)
    header = ["loamspec, CPU s", "Stan, scaled up", "Times faster", "Largest gap in ELPD"]
    print_table(
        "The paper's 22 models", header, [[cpu, round(11 * stan_seconds), 11 * stan_seconds / cpu, gap]]
    )
    if gap > 2:
        sys.exit("An ELPD is more than 2 from the reference.")


def run(folder: Path) -> None:
    time_comparison(folder, time_samplers(folder))
