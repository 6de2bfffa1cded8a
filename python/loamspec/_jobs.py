"""The commands that need no model of their own. `options(job)` lists what each takes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ._call import Call, FilePath, LabLike, Sheet, SpectraLike, Tables, is_path
from ._model import Model
from ._spectra import Spectra, spectra_from_core


def options(job: str) -> pd.DataFrame:
    """The keyword options of a function, such as "train" or "tune_steps", with their help."""
    return Call("options", {"of": job.replace("_", "-")}).table()


def read(paths: SpectraLike, **options: Any) -> Spectra:
    """Reads tables, instrument files and folders onto one axis.

    Scans stay as stored unless `average=True`, `to_signal`, `to_axis` or `grid` say otherwise.
    """
    return spectra_from_core(Call("read", options).add_spectra(paths).run().value)


def info(paths: FilePath | Sequence[FilePath], **options: Any) -> Tables:
    """What data files hold: their formats, blocks and columns. For a model, see `Model.info`."""
    return Call("describe", options).add_files("spectra", paths).tables()


def preprocess(
    spectra: SpectraLike, steps: str | Sequence[str], *, fit_on: SpectraLike | None = None, **options: Any
) -> Spectra:
    """Averages replicates and applies steps, such as "savgol:1:2:11,snv".

    Steps that learn, such as msc, learn from `fit_on`, or else from `spectra`.
    """
    call = Call("preprocess", {"steps": steps, **options})
    return spectra_from_core(call.add_spectra(spectra).add_spectra(fit_on, role="fit-on").run().value)


def check(spectra: SpectraLike, **options: Any) -> Tables:
    """Finds faulty scans and replicates that disagree: `rescan`, and the figures of all `scans`."""
    return Call("check", options).add_spectra(spectra).tables()


def validate(
    spectra: SpectraLike,
    lab: LabLike | None = None,
    *,
    test: SpectraLike | None = None,
    test_lab: LabLike | None = None,
    **options: Any,
) -> Tables:
    """Errors on held-out folds, groups or regions, or on `test`: `figures`, `predictions` and more.

    Takes the options of `train` too. `folds` is a number, "each", a column, or a sheet of folds by id.
    """
    call = Call("validate", options).add_spectra(spectra, lab).add_option_sheet("folds")
    return call.add_spectra(test, test_lab, role="test", lab_role="test-lab").tables()


def tune_steps(
    spectra: SpectraLike, lab: LabLike | None = None, *, new: SpectraLike | None = None, **options: Any
) -> pd.DataFrame:
    """Chains of steps, the best first: by how well they rebuild `new`, or else by cross-validated error."""
    return Call("tune-steps", options).add_spectra(spectra, lab).add_spectra(new, role="new").table()


def tune_window(spectra: SpectraLike, lab: LabLike | None = None, **options: Any) -> pd.DataFrame:
    """Windows of the moving correlation, rated by how alike nearest neighbours are."""
    return Call("tune-window", options).add_spectra(spectra, lab).table()


def select(
    spectra: SpectraLike,
    n: int,
    *,
    lab: LabLike | None = None,
    analysed: Sheet | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Chooses `n` samples for the wet laboratory, besides those in the sheet `analysed`."""
    return (
        Call("select", {"n": n, **options}).add_spectra(spectra, lab).add_sheets("analysed", analysed).table()
    )


def explore(
    spectra: SpectraLike | Mapping[str, SpectraLike],
    lab: Sheet | Sequence[Sheet] | None = None,
    **options: Any,
) -> Tables:
    """Principal components of one set, or of several by name: `scores`, `variance`, `loadings`, `means`."""
    call = Call("explore", options)
    for name, one in spectra.items() if isinstance(spectra, Mapping) else [("spectra", spectra)]:
        call.add_spectra(one, name=name)
    return call.add_sheets("lab", lab).tables()


def peaks(spectra: SpectraLike, **options: Any) -> Tables:
    """The peaks and troughs of mid-infrared spectra of peat: the tables `peaks` and `flags`."""
    return Call("peaks", options).add_spectra(spectra).tables()


def compare(models: Mapping[str, Model | FilePath] | Sequence[Model | FilePath], **options: Any) -> Tables:
    """Bayesian models by how well they predict left-out samples: `comparison` and `pointwise`."""
    if is_path(models) or not isinstance(models, Mapping | Sequence):
        raise TypeError("expected a list of models, or a dictionary of them by name")
    if not isinstance(models, Mapping):
        models = {
            f"model {number}" if isinstance(model, Model) else os.fspath(model): model
            for number, model in enumerate(models, 1)
        }
    call = Call("compare", options)
    for name, model in models.items():
        if isinstance(model, Model):
            call.add_model(model._open_handle(), name)
        else:
            call.add_files("model", model, name)
    return call.tables()
