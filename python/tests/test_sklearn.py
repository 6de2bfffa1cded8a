import pickle

import loamspec
import numpy as np
import pytest
from loamspec.sklearn import SpectraRegressor, SpectraTransformer
from scipy.stats import zscore
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks


@parametrize_with_checks(
    [SpectraRegressor(), SpectraRegressor("pls"), SpectraRegressor("local"), SpectraTransformer("msc")]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.fixture
def measured(soils):
    kept = soils.lab["carbon_pct"].notna().to_numpy()
    return soils.library[kept], soils.lab["carbon_pct"][kept]


def test_the_regressor_is_train_wherever_the_positions_come_from(soils, measured):
    X, y = measured
    told = {"axis": "nm", "signal": "absorbance"}
    forms = [
        (X, soils.new, {}),
        (X.to_frame(), soils.new.to_frame(), told),
        (X.values, soils.new.values, {"positions": X.positions, **told}),
    ]
    for library, new, parameters in forms:
        regressor = SpectraRegressor("pls", components=8, **parameters).fit(library, y)
        assert pickle.loads(pickle.dumps(regressor)).predict(new).tolist() == soils.expected
    assert regressor.predict_frame(new)["unit"][0] == "%"


def test_rows_with_one_id_stay_apart(soils, measured):
    regressor = SpectraRegressor("pls", components=8).fit(*measured)
    assert regressor.predict(soils.new[[0, 0]]).tolist() == soils.expected[:1] * 2


def test_a_row_that_cannot_be_used_is_an_error(soils, measured):
    regressor = SpectraRegressor("pls", components=8).fit(*measured)
    reflectance = 10**-soils.new.values
    reflectance[1] = 0
    with pytest.raises(loamspec.InputError, match="could not be used"):
        regressor.predict(loamspec.Spectra(reflectance, soils.new.positions, signal="reflectance"))


def test_the_transformer_learns_from_the_training_spectra(soils):
    steps = "resample:1200:2400:8,savgol:1:2:5,msc"
    transformer = pickle.loads(pickle.dumps(SpectraTransformer(steps).fit(soils.library)))
    expected = loamspec.preprocess(soils.new, steps, fit_on=soils.library)
    assert np.array_equal(transformer.transform(soils.new), expected.values)
    assert np.array_equal(transformer.positions_out_, expected.positions)
    with pytest.raises(loamspec.UsageError, match="positions"):
        SpectraTransformer(steps).fit(soils.library.values)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_pipeline_equals_the_same_steps_in_the_model(soils, measured, output):
    steps = "resample:1200:2400:8,savgol:1:2:5,msc"
    pipeline = make_pipeline(SpectraTransformer(steps), SpectraRegressor("pls", components=8))
    pipeline.set_output(transform=output).fit(*measured)
    whole = SpectraRegressor("pls", components=8, steps=steps).fit(*measured)
    assert pipeline.predict(soils.new) == pytest.approx(whole.predict(soils.new), rel=1e-9)


def test_grid_searches_find_the_better_setting(measured):
    X, y = measured
    folds = KFold(3, shuffle=True, random_state=1)
    search = GridSearchCV(SpectraRegressor("pls"), {"components": [1, 12]}, cv=folds, error_score="raise")
    assert search.fit(X, y).best_params_ == {"components": 12}
    pipeline = make_pipeline(SpectraTransformer(), Ridge(1e-3))
    grid = {"spectratransformer__steps": ["none", "snv"]}
    search = GridSearchCV(pipeline, grid, cv=folds, error_score="raise").fit(X.to_frame(), y)
    by_hand = [
        cross_val_score(Ridge(1e-3), x, y, cv=folds).mean() for x in (X.values, zscore(X.values, 1, 1))
    ]
    assert search.cv_results_["mean_test_score"] == pytest.approx(by_hand)


def test_groups_reach_the_model(measured):
    regressor = SpectraRegressor("pls").fit(*measured, groups=np.arange(len(measured[1])) // 10)
    assert regressor.model_.info().properties["groups"][0] == 55
