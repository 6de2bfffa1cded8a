"""Spectra in memory, and finding them in a DataFrame."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError, UsageError

Floats = NDArray[np.float64]

# In the order of loam_axis_unit and loam_signal.
AXES = (None, "cm-1", "nm")
SIGNALS = (None, "absorbance", "reflectance", "reflectance-percent", "transmittance", "transmittance-percent")


def floats(values: Any, what: str) -> Floats:
    """The same memory if it holds aligned float64 already. Whatever is missing becomes NaN."""
    if isinstance(values, pd.DataFrame | pd.Series):
        values = values.to_numpy()
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = np.where(pd.isna(array), np.nan, array)
        elif array.dtype.kind not in "fiub":
            raise TypeError(f"they are of type {array.dtype}")
        return np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be numbers: {error}") from None


def texts(values: Any) -> list[str | None]:
    """Cells as text, with None where missing. A whole number loses the ".0" that a gap gave its column."""
    cells = values.tolist() if hasattr(values, "tolist") else list(values)
    if set(map(type, cells)) <= {str}:
        return cells
    return [
        None if pd.isna(cell) else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
        for cell in cells
    ]


class Spectra:
    """Scans on one axis: `values` has a row per scan and a column per band.

    Args:
        values: Kept without a copy if they are float64, in any layout. One dimension is one scan.
        positions: Of the bands, rising or falling.
        ids: One per scan; scans with the same id are replicates. Without them, scans are numbered from 1.
        axis: "cm-1" or "nm", if known.
        signal: "absorbance", "reflectance", "transmittance", or one of the last two with "-percent".

    Indexing chooses scans, and `np.asarray` gives the values.
    """

    __module__ = "loamspec"

    def __init__(
        self,
        values: ArrayLike,
        positions: ArrayLike,
        ids: Iterable[object] | None = None,
        *,
        axis: str | None = None,
        signal: str | None = None,
    ) -> None:
        scans = floats(values, "spectra")
        self.values: Floats = scans[np.newaxis] if scans.ndim == 1 else scans
        self.positions: Floats = np.ascontiguousarray(floats(positions, "positions"))
        self.ids = None if ids is None else texts([ids] if isinstance(ids, str) else ids)
        self.axis, self.signal = axis, signal
        if self.values.ndim != 2:
            raise InputError(f"spectra need a row per scan and a column per band, not shape {scans.shape}")
        count, bands = self.shape
        if self.positions.shape != (bands,):
            raise InputError(
                f"the spectra have {bands} bands, but the positions shape {self.positions.shape}"
            )
        if self.ids is not None and len(self.ids) != count:
            raise InputError(f"there are {count} spectra, but {len(self.ids)} ids")
        for name, value, choices in (("axis", axis, AXES), ("signal", signal, SIGNALS)):
            if value not in choices:
                raise UsageError(
                    f"{name} cannot be {value!r}; choose from {', '.join(map(str, choices[1:]))}"
                )

    @property
    def shape(self) -> tuple[int, int]:
        """Scans and bands."""
        return self.values.shape[0], self.values.shape[1]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, key: Any) -> Spectra:
        rows, bands = key if isinstance(key, tuple) else (key, ...)
        ids = None if self.ids is None else np.atleast_1d(np.array(self.ids, dtype=object)[rows])
        values = np.atleast_2d(self.values[rows])[:, bands]
        return Spectra(values, self.positions[bands], ids, axis=self.axis, signal=self.signal)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        span = f" from {self.positions[0]:g} to {self.positions[-1]:g}" if self.positions.size else ""
        return (
            f"<Spectra: {len(self)} scans of {self.signal or 'an unstated signal'}, "
            f"{self.positions.size} bands{span} {self.axis or '(unit unstated)'}>"
        )

    def to_frame(self) -> pd.DataFrame:
        """The values by `sample_id` and position. A DataFrame does not keep `axis` and `signal`."""
        index = None if self.ids is None else pd.Index(self.ids, name="sample_id")
        return pd.DataFrame(self.values, index=index, columns=self.positions, copy=False)


class _Borrowed:
    """Lends NumPy the library's memory, and keeps it alive as the array's base."""

    def __init__(self, owner: object, address: int, shape: tuple[int, int]) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3, "typestr": "<f8", "shape": shape, "data": (address, False)}


def spectra_from_core(parts: tuple[object, int, bytearray, list[str | None], int, int]) -> Spectra:
    owner, address, raw_positions, ids, unit, signal = parts
    positions = np.frombuffer(raw_positions)
    values = np.asarray(_Borrowed(owner, address, (len(ids), len(positions))))
    spectra = Spectra(values, positions, axis=AXES[unit], signal=SIGNALS[signal])
    spectra.ids = ids
    return spectra


class Layout(NamedTuple):
    """What a DataFrame's headings say."""

    positions: Floats
    bands: slice | NDArray[np.intp]
    others: list[int]
    id_column: int | None
    axis: str | None
    signal: str | None


@lru_cache(maxsize=8)
def _read_headings(headings: tuple[object, ...]) -> Layout:
    raw_positions, id_column, unit, signal = _core.find_bands([str(heading) for heading in headings])
    positions = np.frombuffer(raw_positions)
    bands = np.flatnonzero(~np.isnan(positions))
    is_run = bands.size > 0 and bands[-1] - bands[0] + 1 == bands.size
    return Layout(
        positions[bands],
        slice(bands[0], bands[-1] + 1) if is_run else bands,
        np.flatnonzero(np.isnan(positions)).tolist(),
        id_column if id_column < len(headings) else None,
        AXES[unit],
        SIGNALS[signal],
    )


def layout_of(frame: pd.DataFrame) -> Layout | None:
    """None if the headings name no bands, as pandas' own 0, 1, 2 do not."""
    layout = _read_headings(tuple(frame.columns.to_numpy().tolist()))
    return layout if layout.positions.size and layout.positions[0] != 0 else None


def index_ids(index: pd.Index[Any]) -> list[str | None] | None:
    """An index holds ids unless it is a nameless one of whole numbers, which are row numbers."""
    if index.nlevels > 1:
        return texts(index.get_level_values("sample_id")) if "sample_id" in index.names else None
    return None if index.name is None and index.dtype.kind in "iu" else texts(index)


def split_frame(frame: pd.DataFrame, id_column: str | None) -> tuple[Spectra, dict[str, pd.Series[Any]]]:
    """The spectra in a DataFrame, and its other columns."""
    layout = layout_of(frame)
    if layout is None:
        raise InputError(
            "no columns of the DataFrame are named by band positions, such as 4000 or X4000; "
            "name them so, or use Spectra(values, positions)"
        )
    others = {str(frame.columns[c]): frame.iloc[:, c] for c in layout.others}
    if id_column is not None and id_column not in others and id_column != frame.index.name:
        raise InputError(f"the spectra have no column {id_column!r} for id_column")
    if id_column is None and layout.id_column is not None and frame.index.name != "sample_id":
        id_column = str(frame.columns[layout.id_column])
    values = frame.iloc[:, layout.bands] if others else frame
    spectra = Spectra(values, layout.positions, axis=layout.axis, signal=layout.signal)
    spectra.ids = texts(others[id_column]) if id_column in others else index_ids(frame.index)
    return spectra, others
