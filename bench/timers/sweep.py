"""As sweep.c, through the Python package."""

import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import loamspec
import pandas as pd

LONG_CALL, ROUND_SECONDS, ROUNDS = 1, 0.05, 5
CALM: dict[str, Any] = {"threads": 1, "quiet": True}

library, new = (loamspec.read(path, **CALM) for path in sys.argv[1:3])
lab = pd.read_csv(sys.argv[3])


def prepared(job: str, *words: str) -> Callable[[], object]:
    files, options = [word for word in words if "=" not in word], dict(CALM)
    for name, value in (word.split("=", 1) for word in words if "=" in word):
        options[name] = [options[name], value] if name in options else value
    if "property" in options:
        options["lab"] = lab
    calls: dict[str, Callable[[], object]] = {
        "read": lambda: loamspec.read(files, **options),
        "describe": lambda: loamspec.info(files, **options),
        "compare": lambda: loamspec.compare(files, **options),
        "train": lambda: loamspec.train(library, **options).predict(new, **CALM),
        "predict": lambda: loamspec.load(files[0]).predict(new, **options),
        "draws": lambda: loamspec.load(files[0]).draws(new, **options),
    }
    return calls.get(job) or partial(getattr(loamspec, job.replace("-", "_")), library, **options)


def time_round(call: Callable[[], object], seconds: float) -> float:
    began, calls = time.process_time(), 0
    while calls == 0 or time.process_time() - began < seconds:
        call()
        calls += 1
    return (time.process_time() - began) / calls


for line in sys.stdin.read().splitlines():
    call = prepared(*line.split("\t"))
    first = time_round(call, 0)
    print(first if first >= LONG_CALL else median(time_round(call, ROUND_SECONDS) for _ in range(ROUNDS)))
