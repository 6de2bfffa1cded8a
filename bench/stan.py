"""CmdStan with the horseshoe of peers/horseshoe.stan, the peer of --method bayes."""

import json
import shutil
from pathlib import Path

import numpy as np
from harness import PEERS, TOOLS, timed
from numpy.typing import NDArray

Array = NDArray[np.float64]

STAN_PREFIX = TOOLS / "cmdstan"
STAN = STAN_PREFIX / "bin" / "cmdstan"


def compile_stan() -> Path:
    if not STAN.is_dir():
        timed(["micromamba", "create", "-y", "-q", "-p", STAN_PREFIX, "-c", "conda-forge", "cmdstan"])
    program = TOOLS / "horseshoe"
    shutil.copy2(PEERS / "horseshoe.stan", TOOLS)
    settings = ["STANCFLAGS=--O1", "STAN_NO_RANGE_CHECKS=true", "PRECOMPILED_HEADERS=false"]
    timed(["micromamba", "run", "-p", STAN_PREFIX, "make", "-C", STAN, *settings, program])
    return program


def horseshoe_data(x: Array, y: Array, relevant: int) -> dict[str, object]:
    n, p = x.shape
    return {
        "n": n,
        "p": p,
        "x": (x - x.mean(0)).tolist(),
        "y": y.tolist(),
        "global_scale": relevant / (p - relevant) / n**0.5,
    }


def stan_seconds(x: Array, y: Array, relevant: int, folder: Path) -> float:
    """For Stan's default settings, which give as many draws as ours. A quarter of one chain is run."""
    data = folder / "stan.json"
    data.write_text(json.dumps(horseshoe_data(x, y, relevant)))
    sampler = ["sample", "num_warmup=250", "num_samples=250", "random", "seed=1"]
    files = ["data", f"file={data}", "output", f"file={folder / 'stan.csv'}"]
    return 16 * timed([compile_stan(), *sampler, *files]).cpu
