"""Training, loading and predicting."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

import pandas as pd

from . import _core
from ._call import Call, FilePath, LabLike, Sheet, SpectraLike, Tables, to_frame
from ._errors import UsageError
from ._spectra import Spectra, spectra_from_core


class Model:
    """A library with all that was learned from it, from `train` or `load`.

    It never changes, so threads may share it. It pickles as its model file.
    """

    __module__ = "loamspec"

    def __init__(self, handle: object) -> None:
        self._handle: object | None = handle

    def _open_handle(self) -> object:
        handle = self._handle
        if handle is None:
            raise UsageError("the model has been closed")
        return handle

    def _call(self, job: str, options: dict[str, Any] | None = None) -> Call:
        return Call(job, options).add_model(self._open_handle())

    def predict(
        self, spectra: SpectraLike, *, spike: Sheet | Sequence[Sheet] | None = None, **options: Any
    ) -> pd.DataFrame:
        """A row per sample and property, with the columns of `loamspec predict`.

        Args:
            spectra: Files, folders, `Spectra` or a DataFrame. Replicates are averaged.
            spike: Measured values of some of these samples, which then help to predict the others.
            options: Those of `options("predict")`, such as `level=0.95`.
        """
        return self._call("predict", options).add_spectra(spectra).add_sheets("spike", spike).table()

    def predict_tables(
        self, spectra: SpectraLike, *, spike: Sheet | Sequence[Sheet] | None = None, **options: Any
    ) -> Tables:
        """As `predict`, with the further tables: `neighbours` for `list_neighbours=10`, for example."""
        return self._call("predict", options).add_spectra(spectra).add_sheets("spike", spike).tables()

    def extend(
        self, spectra: SpectraLike, lab: LabLike | None = None, **options: Any
    ) -> tuple[Model, pd.DataFrame]:
        """A new model, with this one's recipe and these samples added; and the errors before and after."""
        if isinstance(lab, pd.Series):
            lab = lab.to_frame()
        handle, tables = self._call("extend", options).add_spectra(spectra, lab).run()
        return Model(handle), to_frame(tables.get("extension", {}))

    def draws(self, spectra: SpectraLike | None = None, **options: Any) -> pd.DataFrame:
        """A Bayesian model's draws: of its parameters, or of the values of these spectra."""
        call = self._call("draws", options)
        return (call if spectra is None else call.add_spectra(spectra)).table()

    def info(self) -> Tables:
        """What the model holds: `model`, `properties` and the tables of its method."""
        return self._call("describe").tables()

    def library(self) -> Spectra:
        """The library's spectra, on the model's bands and before its steps."""
        return spectra_from_core(self._call("library").run().value)

    def save(self, path: FilePath) -> None:
        """Writes the file that the program, R and C read too, whole or not at all."""
        self._call("save").add_files("output", path).run()

    def close(self) -> None:
        """Frees the memory now, or as soon as the predictions that are under way have ended."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[[bytes], Model], tuple[bytes]]:
        return _model_from_bytes, (_core.model_to_bytes(self._open_handle()),)

    def __repr__(self) -> str:
        if self._handle is None:
            return "<Model: closed>"
        tables = self.info()
        facts = dict(zip(tables.model["item"], tables.model["value"], strict=True))
        properties = ", ".join(tables.properties["property"])
        return f"<Model of {properties}: method {facts['method']}, {facts['library']}>"


def _model_from_bytes(image: bytes) -> Model:
    return Model(_core.model_from_bytes(image))


def train(spectra: SpectraLike, lab: LabLike | None = None, **options: Any) -> Model:
    """Builds a model, as `loamspec train` does.

    Args:
        spectra: The library: files, folders, `Spectra` or a DataFrame.
        lab: Sheets (paths or DataFrames), which are joined by id; or a value per scan. None if the table of
            spectra holds the properties too.
        options: Those of `options("train")`, such as `property=["carbon_pct", "clay_pct"], group="site"`.
    """
    return Model(Call("train", options).add_spectra(spectra, lab).run().value)


def load(path: FilePath) -> Model:
    """Reads a model file, or a built-in model such as "builtin:peat"."""
    return Model(Call("load").add_files("model", path).run().value)
