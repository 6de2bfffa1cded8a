"""Turns Python's arguments into a call of the library, and its tables into DataFrames."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _core
from ._errors import InputError, SkippedWarning
from ._spectra import AXES, SIGNALS, Floats, Spectra, floats, index_ids, split_frame, texts

FilePath: TypeAlias = str | os.PathLike[str]
SpectraLike: TypeAlias = Spectra | pd.DataFrame | FilePath | Iterable[FilePath]
Sheet: TypeAlias = pd.DataFrame | FilePath
LabLike: TypeAlias = Sheet | Sequence[Sheet] | Mapping[str, ArrayLike] | ArrayLike
Column: TypeAlias = tuple[str, Floats | list[str | None]]

logger = logging.getLogger("loamspec")

# object before pandas 3, and str since.
_TEXT: Any = pd.Index([""]).dtype


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _column(name: object, cells: Any) -> Column:
    if not isinstance(cells, pd.Series | np.ndarray):
        cells = pd.Series(cells)
    kind = cells.dtype.kind
    if cells.ndim != 1:
        raise InputError(f"{name} needs one value per sample, not shape {cells.shape}")
    # Long whole numbers are barcodes, which a float would round.
    is_number = kind == "f" or (kind in "iu" and not (abs(floats(cells, str(name))) >= 1e15).any())
    return str(name), np.ascontiguousarray(floats(cells, str(name))) if is_number else texts(cells)


def _sheet_columns(frame: pd.DataFrame) -> list[Column]:
    columns = [_column(name, cells) for name, cells in frame.items()]
    ids = index_ids(frame.index)
    name = str(frame.index.name or "sample_id")
    return columns if ids is None or name in frame.columns else [(name, ids), *columns]


def _check_row_order(data: object, lab: object) -> None:
    """pandas would align these by their indexes, and scikit-learn by their rows."""
    if (
        not isinstance(data, pd.DataFrame)
        or not isinstance(lab, pd.DataFrame)
        or data.index.equals(lab.index)
    ):
        return
    if set(data.index) == set(lab.index):
        raise InputError("the spectra and lab have the same index in different orders; sort both by it")


def _words(value: object) -> list[str | None]:
    """An option's values. In several, None is an open end, as in bounds=(0, None)."""
    if isinstance(value, Mapping):
        return [f"{column}={cell}" for column, cell in value.items()]
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [
        "" if one is None else str(one).lower() if isinstance(one, bool | np.bool_) else texts([one])[0]
        for one in several
    ]


def to_frame(columns: Mapping[str, bytearray | list[str | None]]) -> pd.DataFrame:
    arrays = {
        name: pd.array(cells, dtype=_TEXT) if isinstance(cells, list) else np.frombuffer(cells)
        for name, cells in columns.items()
    }
    return pd.DataFrame(arrays, copy=False)


class Tables(dict[str, pd.DataFrame]):
    """The DataFrames of one call by name, the main one first. Each is an attribute too: `.by_group`."""

    __module__ = "loamspec"

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise AttributeError(f"there is no table {name!r}; there are {', '.join(self)}")
        return self[name]

    def __repr__(self) -> str:
        shown = [(name, table) for name, table in self.items() if len(table)]
        return "\n\n".join(f"{name}:\n{table.to_string(max_rows=12, max_cols=12)}" for name, table in shown)


class Outcome(NamedTuple):
    value: Any
    """A model's handle, the parts of spectra, or None."""
    tables: dict[str, dict[str, Any]]


class Call:
    """One job of loamspec/call.h."""

    def __init__(self, job: str, options: Mapping[str, Any] | None = None) -> None:
        self.job = job
        self.options = {name: value for name, value in (options or {}).items() if value is not None}
        self.inputs: list[tuple[str, str, str | None, Any]] = []
        self.level = logging.INFO if self.options.pop("quiet", False) else logging.WARNING
        self.allows_skips = True

    def add_files(self, role: str, paths: Any, name: str | None = None) -> Call:
        listed = [paths] if is_path(paths) else paths
        listed = list(listed) if isinstance(listed, Iterable) and not isinstance(listed, np.ndarray) else [0]
        if not all(map(is_path, listed)):
            raise TypeError(f"expected paths for {role}, not {type(paths).__name__}")
        self.inputs.append(("files", role, name, [os.fsencode(os.path.expanduser(path)) for path in listed]))
        return self

    def add_model(self, handle: object, name: str | None = None) -> Call:
        self.inputs.append(("model", "model", name, handle))
        return self

    def add_table(self, role: str, columns: list[Column], name: str | None = None) -> Call:
        self.inputs.append(("table", role, name, columns))
        return self

    def add_sheets(self, role: str, sheets: Any) -> Call:
        """Paths or DataFrames, to be joined by id."""
        listed = [] if sheets is None else sheets if isinstance(sheets, list | tuple) else [sheets]
        for number, sheet in enumerate(listed, 1):
            if isinstance(sheet, pd.Series | pd.DataFrame):
                name = f"{role} {number}" if len(listed) > 1 else role
                self.add_table(role, _sheet_columns(pd.DataFrame(sheet)), name)
            elif is_path(sheet):
                self.add_files(role, sheet)
            else:
                raise TypeError(f"{role} must be a DataFrame or a path, not {type(sheet).__name__}")
        return self

    def add_spectra(
        self,
        data: Any,
        lab: Any = None,
        *,
        role: str = "spectra",
        lab_role: str = "lab",
        name: str | None = None,
    ) -> Call:
        """Spectra with their laboratory values, which go by id if both sides have ids, and else by row."""
        if data is None and role != "spectra":
            return self.add_sheets(lab_role, lab)
        if not isinstance(data, Spectra | pd.DataFrame):
            try:
                self.add_files(role, data, name)
            except TypeError:
                raise TypeError(
                    f"expected Spectra, a DataFrame or paths, not {type(data).__name__}; "
                    "an array needs the positions of its bands: Spectra(values, positions)"
                ) from None
            return self.add_sheets(lab_role, self._named(lab))
        spectra, others = (
            (data, {}) if isinstance(data, Spectra) else split_frame(data, self.options.get("id_column"))
        )
        columns = [_column(heading, cells) for heading, cells in others.items()]
        lab = self._named(lab)
        by_row = self._columns_by_row(lab, spectra, columns)
        if by_row:
            _check_row_order(data, lab)
            columns = by_row + [column for column in columns if column[0] not in dict(by_row)]
        unit, signal = AXES.index(spectra.axis), SIGNALS.index(spectra.signal)
        parts = (spectra.values, spectra.positions, spectra.ids, unit, signal, columns)
        self.inputs.append(("matrix", role, name, parts))
        return self if by_row else self.add_sheets(lab_role, lab)

    def _named(self, lab: Any) -> Any:
        """Bare values, as of one property, under that property's name; sheets as they are."""
        is_list = isinstance(lab, list | tuple)
        first = lab[0] if is_list and lab else lab
        if lab is None or is_path(first) or isinstance(first, pd.DataFrame):
            return lab
        if isinstance(lab, Mapping):
            return lab
        if not is_list and not isinstance(lab, pd.Series | np.ndarray):
            raise TypeError(f"lab must be a DataFrame, a path or a value per scan, not {type(lab).__name__}")
        name = self.options.setdefault("property", getattr(lab, "name", None) or "y")
        if not isinstance(name, str):
            name = self.options["property"] = ",".join(map(str, _words(name)))
        return lab.to_frame(name) if isinstance(lab, pd.Series) else {name: lab}

    @staticmethod
    def _columns_by_row(lab: Any, spectra: Spectra, others: list[Column]) -> list[Column]:
        if isinstance(lab, Mapping):
            return [_column(name, cells) for name, cells in lab.items()]
        if not isinstance(lab, pd.DataFrame):
            return []
        if spectra.ids is not None and (lab.shape[1] > 1 or index_ids(lab.index) is not None):
            return []
        if lab.shape[1] > 1 and any(isinstance(cells, list) for _, cells in others):
            raise InputError(
                "it is unclear which column of the spectra holds their ids; name it with id_column"
            )
        return [_column(name, cells) for name, cells in lab.items()]

    def add_option_sheet(self, role: str) -> Call:
        """For an option that may be a sheet instead of a word, such as `folds`."""
        value = self.options.get(role)
        is_file = isinstance(value, str) and Path(value).suffix != "" and Path(value).is_file()
        if is_file or isinstance(value, pd.DataFrame | pd.Series | os.PathLike):
            self.add_sheets(role, self.options.pop(role))
        return self

    def run(self) -> Outcome:
        skips: list[str] = []

        def on_note(note: str) -> None:
            if note.startswith("skipped "):
                skips.append(note)
            logger.log(self.level, "%s", note)

        options = [(name, _words(value)) for name, value in self.options.items()]
        value, tables, skipped = _core.run(self.job, options, self.inputs, on_note)
        if skipped:
            message = f"{skipped} of the files or scans could not be used: {'; '.join(skips[:3])}"
            if not self.allows_skips:
                raise InputError(message)
            warnings.warn(message, SkippedWarning, stacklevel=4)
        return Outcome(value, tables)

    def tables(self) -> Tables:
        return Tables(
            {name.replace("-", "_"): to_frame(columns) for name, columns in self.run().tables.items()}
        )

    def table(self) -> pd.DataFrame:
        return to_frame(next(iter(self.run().tables.values())))
