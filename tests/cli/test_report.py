"""What a report holds, and what it must not. test_report_browser.py looks at it."""

import os
import re

import numpy as np
import peat
import pytest
from reports import FLAT, FOREIGN, KINDS, MARKUP, tables
from support import ROOT, assert_close, column, loamspec, rows, simulated_soils, write_spectra, write_table

PAGE_PRECISION = 1e-4


def numbers(table, name):
    return np.array([row[name] for row in table], float)


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_is_private_and_whole_by_itself(reports, kind):
    page = getattr(reports, kind).read_text()
    assert str(reports.folder) not in page and str(ROOT) not in page
    assert '"private"' not in page  # A column of the sheet that was not asked for.
    assert MARKUP not in page
    assert "default-src 'none'" in page and not re.search(r"""(src|href)=["'](?!data:)""", page)
    assert "UW Interactive Data Lab" in page


def test_the_page_has_the_predictions_and_the_checksum(reports):
    page, written = tables(reports.predict), rows(reports.predict.with_suffix(".csv"))
    assert [row["verdict"] for row in page["predictions"]] == [row["verdict"] for row in written]
    for name in "prediction", "lower", "upper":
        assert_close(numbers(page["predictions"], name), column(written, name), PAGE_PRECISION)
    checksum = peat.where(peat.info(reports.model)["model"], item="checksum")
    assert peat.where(page["model/model"], item="checksum") == checksum != []


def test_a_report_changes_no_result(reports):
    assert (
        loamspec("predict", reports.model, reports.new).stdout
        == reports.predict.with_suffix(".csv").read_text()
    )


def snv(values):
    return (values - values.mean(axis=1)[:, None]) / values.std(axis=1, ddof=1)[:, None]


def test_the_map_is_the_librarys_principal_components(reports):
    library, new = snv(reports.values), snv(reports.new_values)
    loadings = np.linalg.svd(library - library.mean(axis=0))[2][:2]
    expected = (np.vstack([library, new]) - library.mean(axis=0)) @ loadings.T
    drawn = tables(reports.predict)["map"]
    assert [row["sample_id"] for row in drawn] == reports.ids + reports.new_ids
    for name, scores in zip(["pc1", "pc2"], expected.T, strict=True):
        found = numbers(drawn, name)
        assert_close(found * np.sign(found @ scores), scores, PAGE_PRECISION)


def test_the_domain_is_the_librarys_range(reports):
    domain = sorted(tables(reports.predict)["domain"], key=lambda row: -row["position"])
    assert_close(numbers(domain, "least"), snv(reports.values).min(axis=0), PAGE_PRECISION)
    assert_close(numbers(domain, "greatest"), snv(reports.values).max(axis=0), PAGE_PRECISION)


def test_flagged_spectra_come_worst_first_with_their_nearest(reports):
    page = tables(reports.predict)
    assert list(dict.fromkeys(row["sample_id"] for row in page["likeness"]))[:2] == [FLAT, FOREIGN]
    nearest = np.argsort(np.linalg.norm(snv(reports.values) - snv(reports.new_values)[1], axis=1))[:4]
    similar = peat.where(page["likeness"], sample_id=FOREIGN)
    assert [row["neighbour_id"] for row in similar] == [reports.ids[i] for i in nearest]
    curve = sorted(peat.where(page["curves"], sample_id=FOREIGN), key=lambda row: -row["position"])
    assert_close(numbers(curve, "value"), reports.new_values[1], PAGE_PRECISION)


def test_training_shows_the_models_own_held_out_errors(reports):
    page = tables(reports.train)
    stated = peat.info(reports.model)["held_out"]
    assert_close(numbers(page["figures"], "rmse"), numbers(stated, "rmse"), PAGE_PRECISION)
    assert all(0.88 <= share <= 0.94 for share in numbers(page["figures"], "coverage"))
    assert {row["group"] for row in page["by-group"]} == {MARKUP, "north", "south"}
    assert {row["k"] for row in page["sizes"]} == {30, 40, 50}


def test_a_bayesian_model_shows_its_leave_one_out_error(reports):
    page = tables(reports.bayes)
    assert_close(
        numbers(page["figures"], "rmse"), numbers(page["model/validation"], "loo_rmse"), PAGE_PRECISION
    )


def test_peak_shares_are_those_of_peaks(reports):
    found = rows(loamspec("peaks", peat.LIBRARY, "--preset", "teickner2022").stdout)
    arom15, arom16 = (
        column(peat.where(found, peak=name), "height_corr").clip(0) for name in ("arom15", "arom16")
    )
    assert_close(
        numbers(tables(reports.bayes)["traits"], "arom15_share"), arom15 / (arom15 + arom16), PAGE_PRECISION
    )


def test_baselines_pass_under_their_peaks(reports):
    for peak in peat.where(tables(reports.peaks)["baselines"], peak="carb"):
        line = np.interp(peak["position"], [peak["from"], peak["to"]], [peak["from_value"], peak["to_value"]])
        assert peak["foot"] == pytest.approx(line, abs=1e-4) and peak["top"] > peak["foot"]


def test_a_depth_is_the_middle_of_its_layer(reports):
    assert list(numbers(tables(reports.cores)["cores"], "depth")) == list(range(2, 120, 10))


def test_what_was_skipped_is_there_even_when_quiet(reports, tmp_path):
    scans = tmp_path / "my scans"
    scans.mkdir()
    write_spectra(scans / "good.csv", reports.new_ids, reports.axis, reports.new_values)
    (scans / os.fsdecode(b"cut \xe9.csv")).write_text("sample_id,4000,3980\n")
    for _ in range(2):  # The second time, the folder also holds the report.
        done = loamspec("predict", reports.model, f"{scans}/", "--report", scans / "r.html", "-q", status=3)
        page = tables(scans / "r.html")
        assert "cut" not in done.stderr and page["run"][0]["skipped"] == 1
        assert any("my scans/cut " in row["note"] for row in page["notes"])
        assert str(tmp_path) not in (scans / "r.html").read_text()


def test_sets_of_one_name_stay_apart(reports, tmp_path):
    for name in "north", "south", "here":
        (tmp_path / name).mkdir()
        write_spectra(tmp_path / name / "spectra.csv", reports.ids, reports.axis, reports.values)
    sets = [tmp_path / "north" / "spectra.csv", "../south/spectra.csv"]
    loamspec("explore", *sets, "--report", "r.html", cwd=tmp_path / "here")
    scores = tables(tmp_path / "here" / "r.html")["scores"]
    assert {row["set"] for row in scores} == {"north/spectra.csv", "south/spectra.csv"}


def test_scans_from_a_pipe(reports, tmp_path):
    page, scans = tmp_path / "r.html", reports.new.read_text()
    loamspec("predict", reports.model, "/dev/stdin", "--report", page, input=scans)
    assert tables(page)["map"] == tables(reports.predict)["map"]
    assert "not drawn" in loamspec("check", "/dev/stdin", "--report", page, input=scans).stderr
    assert [row["sample_id"] for row in tables(page)["rescan"]] == [FLAT]


def test_check_draws_the_faulty_replicate(reports, tmp_path):
    scans = [reports.values[5], reports.values[6], reports.new_values[2], reports.values[5] + 0.01]
    path = write_spectra(tmp_path / "scans.csv", ["a", "b", "a", "a"], reports.axis, scans)
    curves = tables(reports.write("replicates", "check", path))["curves"]
    drawn = {(row["sample_id"], row["scan"], row["set"]) for row in curves}
    assert drawn == {("a", 1, "sound"), ("a", 2, "faulty"), ("a", 3, "sound"), ("b", 1, "other")}
    assert_close(numbers(peat.where(curves, set="faulty"), "value"), scans[2], PAGE_PRECISION)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--report new.csv", 2, "would be overwritten"),
        ("--report results.csv", 2, "HTML file"),
        ("--report r.html -o r.html", 2, "named twice"),
        ("--cores lab.csv", 2, "add --report"),
        ("--report r.html --cores lab.csv", 1, "0 columns of depths"),
        ("--report nowhere/r.html", 1, "nowhere/r.html"),
    ],
)
def test_slips_are_named(reports, options, status, message):
    done = loamspec("predict", reports.model, "new.csv", *options.split(), status=status, cwd=reports.folder)
    assert message in done.stderr and not (reports.folder / "r.html").exists()


def test_an_unknown_column_to_colour_by(reports, tmp_path):
    words = ["--method", "pls", "--colour-by", "sit", "--report", tmp_path / "r.html"]
    assert "'site'" in loamspec("validate", *reports.known, *words, status=1).stderr


def test_ten_thousand_samples_take_under_ten_megabytes(tmp_path):
    axis = np.arange(4000.0, 599, -80)
    ids, _, values, amounts = simulated_soils(10_080, axis=axis)
    names = [f"property{i}_g_kg" for i in range(10)]
    sheet = np.column_stack([ids, amounts @ np.random.default_rng(1).uniform(5, 20, (4, 10))])[:80]
    lab = write_table(tmp_path / "lab.csv", ["sample_id", *names], sheet)
    library = write_spectra(tmp_path / "library.csv", ids[:80], axis, values[:80])
    new = write_spectra(tmp_path / "new.csv", ids[80:], axis, values[80:].round(4))
    model, page = tmp_path / "m.loam", tmp_path / "r.html"
    loamspec("train", library, "--lab", lab, "--property", ",".join(names), "--method", "pls", "-o", model)
    loamspec("predict", model, new, "--report", page, "-o", tmp_path / "out.csv")
    assert len(tables(page)["predictions"]) == 100_000 and page.stat().st_size < 10e6
