"""Estimators for scikit-learn. Every row is a sample of its own, whatever its id.

X holds spectra if the positions of its bands are known: it is `Spectra`, its columns are named by position,
or `positions` is given. Otherwise, as after another transformer, its columns are plain features.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ._call import Call, Outcome, _column, _words, to_frame
from ._errors import InputError, UsageError
from ._model import Model
from ._spectra import Floats, Spectra, layout_of, spectra_from_core

__all__ = ["SpectraRegressor", "SpectraTransformer"]

_STEP_WITH_POSITIONS = re.compile(r"\b(resample|crop|cut|splice|bin|peaks)\b")


class _SpectraEstimator(BaseEstimator):
    positions: ArrayLike | None
    axis: str | None
    signal: str | None
    n_jobs: int | None

    def _learn_bands(self, X: Any, steps: object) -> None:
        """Sets `positions_`, which is None for plain features."""
        layout = layout_of(X) if isinstance(X, pd.DataFrame) else None
        self._stated: tuple[str | None, str | None] = (None, None)
        self.positions_: Floats | None = None
        if isinstance(X, Spectra):
            self.positions_, self._stated = X.positions, (X.axis, X.signal)
        elif self.positions is not None:
            self.positions_ = np.array(self.positions, dtype=float)
        elif layout and not layout.others and layout.positions.min() >= 100:  # Not x1, x2 or pca1, pca2.
            self.positions_, self._stated = layout.positions, (layout.axis, layout.signal)
        elif step := _STEP_WITH_POSITIONS.search(str(steps)):
            raise UsageError(f"the step {step[0]} needs the positions of the bands; give positions=")

    def _call(self, job: str, X: Any, values: Floats, options: Mapping[str, Any], lab: Any = None) -> Call:
        given = {"threads": max(self.n_jobs or 0, 0), "quiet": True, **options}
        if self.positions_ is None:
            # Stated units keep the library from converting or doubting what are no spectra.
            spectra = Spectra(values, np.arange(1.0, values.shape[1] + 1), axis="nm", signal="absorbance")
        else:
            given |= {"axis": self.axis, "signal": self.signal}
            if isinstance(X, Spectra):
                spectra = Spectra(values, X.positions, axis=X.axis, signal=X.signal)
            else:
                spectra = Spectra(values, self._positions_of(X), axis=self._stated[0], signal=self._stated[1])
        call = Call(job, given)
        call.allows_skips = False
        return call.add_spectra(spectra, lab)

    def _positions_of(self, X: Any) -> Any:
        """scikit-learn compares the names of columns only if they are text."""
        layout = layout_of(X) if isinstance(X, pd.DataFrame) and self.positions is None else None
        return layout.positions if layout else self.positions_

    def _checked(self, X: Any) -> Floats:
        check_is_fitted(self)
        if isinstance(X, Spectra) and self.positions_ is not None:
            return X.values  # The library puts other bands on its own.
        values: Floats = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)
        return values

    def _run(self, call: Call, values: Floats) -> Outcome:
        """The library looks for missing values anyway; scikit-learn's users expect its words for them."""
        try:
            return call.run()
        except InputError as error:
            if not np.isfinite(values).all():
                raise InputError(f"Input X contains NaN or infinity: {error}") from None
            raise


class SpectraTransformer(TransformerMixin, _SpectraEstimator):
    """A chain of steps, which learns from the training spectra alone.

    Args:
        steps: Such as "savgol:1:2:11,msc" (docs/steps.md).
        positions, axis, signal: Of the bands of X, where X does not say.
        n_jobs: Threads; None or -1 is every core.

    Attributes:
        positions_out_: The positions of the treated bands.
    """

    def __init__(
        self,
        steps: str | Sequence[str] = "snv",
        *,
        positions: ArrayLike | None = None,
        axis: str | None = None,
        signal: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.steps = steps
        self.positions = positions
        self.axis = axis
        self.signal = signal
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns what steps such as msc need."""
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, ensure_min_features=2)
        self._learn_bands(X, self.steps)
        self.steps_ = _words(self.steps)
        learned = self._run(self._call("fit-steps", X, values, {"steps": self.steps_}), values).tables[
            "learned"
        ]
        self.learned_ = [("name", learned["name"]), ("value", np.frombuffer(learned["value"]))]
        self.positions_out_: Floats = self.learned_[1][1][np.array(learned["name"]) == "treated axis"]
        return self

    def transform(self, X: Any) -> Floats:
        """The treated spectra, a row for each row of X."""
        values = self._checked(X)
        call = self._call("apply-steps", X, values, {"steps": self.steps_}).add_table(
            "learned", self.learned_
        )
        return spectra_from_core(self._run(call, values).value).values

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """ "treated0", "treated1" and so on, which the next estimator takes for plain features."""
        check_is_fitted(self)
        return np.array([f"treated{band}" for band in range(len(self.positions_out_))], dtype=object)


class SpectraRegressor(RegressorMixin, _SpectraEstimator):
    """Any method of `loamspec.train`, for one property or several.

    Args:
        method, preset, steps, components, k, distance, transform_y, bounds, level: As for `loamspec.train`,
            where `transform_y` is `transform`. None is the default there, but plain features get no steps.
        options: Any other options of `loamspec.train`.
        positions, axis, signal: Of the bands of X, where X does not say.
        n_jobs: Threads; None or -1 is every core.
        random_state: A whole number. None is the library's fixed seed.

    Attributes:
        model_: The `loamspec.Model`, to save or to look into.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        preset: str | None = None,
        steps: str | Sequence[str] | None = None,
        components: int | str | Sequence[int] | None = None,
        k: int | str | Sequence[int] | None = None,
        distance: str | None = None,
        transform_y: str | None = None,
        bounds: str | Sequence[float | None] | None = None,
        level: float | None = None,
        options: Mapping[str, Any] | None = None,
        positions: ArrayLike | None = None,
        axis: str | None = None,
        signal: str | None = None,
        n_jobs: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.method = method
        self.preset = preset
        self.steps = steps
        self.components = components
        self.k = k
        self.distance = distance
        self.transform_y = transform_y
        self.bounds = bounds
        self.level = level
        self.options = options
        self.positions = positions
        self.axis = axis
        self.signal = signal
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.target_tags.multi_output = True
        return tags

    def _train_options(self) -> dict[str, Any]:
        names = ("method", "preset", "steps", "components", "k", "distance", "bounds", "level")
        own = {name: getattr(self, name) for name in names}
        own |= {"transform": self.transform_y, "seed": self.random_state}
        plain = {"steps": "none"} if self.positions_ is None and self.preset is None else {}
        return plain | dict(self.options or {}) | {name: v for name, v in own.items() if v is not None}

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Trains. Samples with the same value in `groups`, such as a site, are held out together.

        The names of y, such as `carbon_pct`, give the properties their names, units and bounds.
        """
        given = y.columns if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)]
        values, targets = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=2, multi_output=True,
            y_numeric=True,
        )  # fmt: skip
        self._learn_bands(X, self.steps or (self.preset and "resample"))
        self._is_single = targets.ndim == 1
        columns = np.asarray(targets, dtype=float).reshape(len(values), -1).T
        names = [name for name in given if isinstance(name, str) and name.strip() and "," not in name]
        if len(set(names) - {"sample_id", "group"}) != len(columns):
            names = [f"y{number}" for number in range(1, len(columns) + 1)]
        lab: dict[str, Any] = dict(zip(names, columns, strict=True))
        options = self._train_options() | {"property": names}
        if groups is not None:
            lab["group"], options["group"] = _column("groups", groups)[1], "group"
        self.model_ = Model(self._run(self._call("train", X, values, options, lab), values).value)
        return self

    def _predictions(self, X: Any, **options: Any) -> tuple[int, dict[str, Any]]:
        values = self._checked(X)
        call = self._call("predict", X, values, options).add_model(self.model_._open_handle())
        return len(values), self._run(call, values).tables["predictions"]

    def predict(self, X: Any) -> Floats:
        """A prediction for each row of X, in the shape of y."""
        rows, columns = self._predictions(X)
        predicted = np.frombuffer(columns["prediction"])
        return predicted if self._is_single else predicted.reshape(rows, -1)

    def predict_frame(self, X: Any, **options: Any) -> pd.DataFrame:
        """The whole table of `Model.predict`, with intervals and verdicts. Rows of X are numbered from 1."""
        return to_frame(self._predictions(X, **options)[1])
