"""As bindings.c, through the Python package."""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import loamspec
import pandas as pd

folder, feature, spectra_path, model_path = sys.argv[1:]
os.chdir(folder)
unit = "cm-1" if spectra_path.startswith("peat") else "nm"
spectra = loamspec.read(spectra_path, axis=unit, signal="absorbance")
model = loamspec.load(model_path)
lab = pd.read_csv("lab.csv")

CALM: dict[str, Any] = {"threads": 1, "quiet": True}
PLS: dict[str, Any] = {"property": "carbon_pct", "method": "pls", "components": 10, **CALM}
CALLS: dict[str, Callable[[], object]] = {
    "read": lambda: loamspec.read(spectra_path, **CALM),
    "preprocess": lambda: loamspec.preprocess(spectra, "savgol:1:2:11,snv", **CALM),
    "check": lambda: loamspec.check(spectra, **CALM),
    "peaks": lambda: loamspec.peaks(spectra, **CALM),
    "select": lambda: loamspec.select(spectra, 20, **CALM),
    "train": lambda: loamspec.train(spectra, lab, **PLS),
    "validate": lambda: loamspec.validate(spectra, lab, **PLS),
    "tune_window": lambda: loamspec.tune_window(spectra, lab, property="carbon_pct", windows=41, **CALM),
    "load": lambda: loamspec.load(model_path).predict(spectra, **CALM),
    "predict": lambda: model.predict(spectra, **CALM),
}


def time_round() -> float:
    start, calls = time.process_time(), 0
    while time.process_time() - start < 0.1:
        CALLS[feature]()
        calls += 1
    return (time.process_time() - start) / calls


print(min(time_round() for _ in range(5)))
