import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import loamspec
import numpy as np
import pandas as pd
import pytest


def values(model, spectra):
    return model.predict(spectra)["prediction"].tolist()


def test_a_model_survives_its_file_and_pickle(soils, tmp_path):
    soils.model.save(tmp_path / "m.loam")
    assert values(loamspec.load(tmp_path / "m.loam"), soils.new) == soils.expected
    pickled = bytearray(pickle.dumps(soils.model))
    assert values(pickle.loads(pickled), soils.new) == soils.expected
    middle = len(pickled) // 2
    pickled[middle : middle + 64] = bytes(64)
    with pytest.raises(loamspec.InputError, match="damaged"):
        pickle.loads(pickled)


def test_a_built_in_model_pickles(peat):
    model, scans = loamspec.load("builtin:peat"), loamspec.read(peat.spectra)[:2]
    assert values(pickle.loads(pickle.dumps(model)), scans) == values(model, scans)
    assert model.library().shape == (58, 3351)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_threads_and_forks_share_a_model(soils):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(values, [soils.model] * 6, [soils.new] * 6)) == [soils.expected] * 6
    with multiprocessing.get_context("fork").Pool(2) as forks:
        assert forks.starmap(values, [(soils.model, soils.new)] * 2) == [soils.expected] * 2


def test_a_closed_model_is_an_ordinary_error_but_finishes_its_work(soils, monkeypatch):
    model = pickle.loads(pickle.dumps(soils.model))
    monkeypatch.setattr("loamspec._call.logger.log", lambda *_: model.close())
    assert values(model, soils.new[[0, 0]]) == soils.expected[:1]
    for use in (lambda: model.predict(soils.new), model.info, lambda: pickle.dumps(model)):
        with pytest.raises(loamspec.UsageError, match="closed"):
            use()


def test_ctrl_c_ends_a_long_call_while_other_threads_run(peat):
    """The timer's thread can only send the signal if the call has let go of the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        loamspec.train(
            peat.spectra, peat.lab, property="holocellulose", preset="teickner2022", thin=1000, draws=10000
        )


def test_notes_are_logged_and_skipped_files_warned_of(soils, caplog, tmp_path):
    soils.model.predict(soils.new[[0, 0]], quiet=True)
    assert not caplog.text
    soils.model.predict(soils.new[[0, 0]])
    assert "averaged 2 scans" in caplog.text
    (tmp_path / "bad.csv").write_text("not a spectrum\n")
    with pytest.warns(loamspec.SkippedWarning, match="bad.csv"):
        assert len(loamspec.read([soils.paths.spectra, tmp_path / "bad.csv"])) == 618


def test_an_extended_model_equals_one_trained_on_all_samples(soils):
    old = loamspec.train(soils.library[:400], soils.lab, **soils.recipe)
    grown, errors = old.extend(soils.library[400:], soils.lab)
    assert values(grown, soils.new) == pytest.approx(soils.expected)
    assert set(errors["property"]) == {"carbon_pct"}


def test_validation_takes_folds_and_test_sets_in_any_form(soils, tmp_path):
    folds = pd.DataFrame({"sample_id": soils.lab["sample_id"], "fold": np.arange(618) % 3})
    folds.to_csv(tmp_path / "folds.csv", index=False)
    by_column = loamspec.validate(soils.library, soils.lab.merge(folds), folds="fold", **soils.recipe)
    for sheet in (folds, tmp_path / "folds.csv", str(tmp_path / "folds.csv")):
        assert loamspec.validate(soils.library, soils.lab, folds=sheet, **soils.recipe).figures.equals(
            by_column.figures
        )
    tested = loamspec.validate(
        soils.library, soils.lab, test=soils.new, test_lab=np.arange(12), **soils.recipe
    )
    assert tested.predictions["prediction"].tolist() == pytest.approx(soils.expected)


def test_a_frames_columns_can_be_kept_and_its_samples_spiked(soils):
    frame = soils.new.to_frame().assign(site="a", depth=np.arange(12))
    wide = soils.model.predict(frame, wide=True, keep=["site", "depth"])
    assert wide["carbon_pct"].tolist() == soils.expected
    assert wide[["site", "depth"]].iloc[5].tolist() == ["a", "5"]
    local = loamspec.train(soils.library, soils.lab, property="carbon_pct", method="local")
    spiked = local.predict(frame, spike=pd.Series({"soil620": 3.5}, name="carbon_pct"))
    assert spiked["prediction"][1] == 3.5
