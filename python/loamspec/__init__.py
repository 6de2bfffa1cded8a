"""Soil properties from infrared spectra.

    model = loamspec.train("library.csv", "lab.csv", property="carbon_pct")
    predictions = model.predict("new_scans/")

Keyword options are those of the command line, with underscores for dashes; `options("train")` lists them.
Notes about what was dropped, converted or chosen go to the logger "loamspec", and `quiet=True` lowers them
to INFO. `loamspec.sklearn` has the estimators for scikit-learn.
"""

from . import _core
from ._call import Tables
from ._errors import InputError, LoamError, OutputError, SkippedWarning, UsageError
from ._jobs import (
    check,
    compare,
    explore,
    info,
    options,
    peaks,
    preprocess,
    read,
    select,
    tune_steps,
    tune_window,
    validate,
)
from ._model import Model, load, train
from ._spectra import Spectra

__version__ = _core.version()

__all__ = [
    "InputError",
    "LoamError",
    "Model",
    "OutputError",
    "SkippedWarning",
    "Spectra",
    "Tables",
    "UsageError",
    "check",
    "compare",
    "explore",
    "info",
    "load",
    "options",
    "peaks",
    "preprocess",
    "read",
    "select",
    "train",
    "tune_steps",
    "tune_window",
    "validate",
]
