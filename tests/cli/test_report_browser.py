"""Reports as a reader meets them, in one headless Chromium without a network."""

import base64
import subprocess
from xml.etree import ElementTree

import numpy as np
import peat
import pytest
from browser import Browser
from reports import FLAT, FOREIGN, KINDS, MARKUP, tables
from support import BUILD, column, loamspec, rows, simulated_soils, write_spectra, write_table

pytestmark = pytest.mark.skipif(BUILD.name == "sanitize", reason="test_report.py writes the same pages")

MAP = "On the library's principal components"
EXPECTED = {
    "train": ("The error (RMSE) is", "Predicted against measured", "Coverage by group", "Error against k"),
    "predict": ("of 30 samples are ready", MAP, "As scanned", "After pretreatment"),
    "validate": (
        "g/kg for carbon",
        "Residuals by ph",
        "Residuals by group",
        "Coverage of",
        "Error against k",
    ),
    "regions": ("With 3 spikes a region", "Error against spikes", "Coverage against spikes"),
    "steps": ("Of 3 chains", "Every chain"),
    "window": ("A window of", "All properties together"),
    "select": ("Send 9 of 90 samples", "The chosen samples"),
    "explore": ("in 120 spectra", "Components 1 and 2", "Mean spectra", "Loadings"),
    "check": ("1 of 30 samples must be scanned again", f"The scans of {FLAT}", "Relief"),
    "peaks": ("58 samples", "The whole spectrum", "Aliphatic peaks"),
    "bayes": ("for Klason lignin", "Residuals by arom15 / (arom15 + arom16)", "Coefficients of"),
    "line": ("for Klason lignin", "Predicted against measured"),
    "extend": ("new samples", "Predicted against measured"),
    "one_peak": ("for Klason lignin", "Coefficients of"),
    "compare": (
        "leads for Klason lignin",
        "Difference from the best",
        "Predictions of the new",
        "Coefficients",
    ),
    "cores": ("58 samples", "Klason lignin in core", "On the library's range"),
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    opened = Browser(tmp_path_factory.mktemp("downloads"))
    yield opened
    opened.driver.quit()


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_opens_with_its_conclusion_and_draws_its_charts(browser, reports, kind):
    headline, *charts = EXPECTED[kind]
    browser.open(getattr(reports, kind))
    assert headline in browser.texts("h1")[0]
    for title in charts:
        assert browser.texts(".role-mark > *", browser.figure(title))
    words = browser.texts("main")[0]
    assert not [word for word in ("undefined", "NaN", "null", "Infinity", "[object") if word in words]
    assert browser.all("b") == [] and len(browser.all("script")) == 3
    assert browser.run("return performance.getEntriesByType('resource').length") == 0
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


def test_the_counts_and_the_values_are_those_of_the_table(browser, reports):
    browser.open(reports.predict)
    written = rows(reports.predict.with_suffix(".csv"))
    order = ["ok", "caution", "outside", "rescan"]
    worst = [
        max(order.index(row["verdict"]) for row in peat.where(written, sample_id=i)) for i in reports.new_ids
    ]
    assert browser.texts(".tile .count") == [str(worst.count(rank)) for rank in range(4)]
    first = browser.cells("Values")[0]
    value, lower, upper = (float(written[0][name]) for name in ("prediction", "lower", "upper"))
    assert first[0] == MARKUP and first[1].endswith(f"{value:.1f}{lower:.1f} to {upper:.1f}")


def test_sorting_paging_and_filtering(browser, reports):
    browser.open(reports.predict)
    carbon = column(
        peat.where(rows(reports.predict.with_suffix(".csv")), property="carbon_g_kg"), "prediction"
    )
    rising = [reports.new_ids[i] for i in carbon.argsort(kind="stable")]

    def after_clicking(title):
        browser.titled("button", title).click()
        return [row[0] for row in browser.cells("Values")]

    assert after_clicking("Carbon") == rising[:25]
    assert after_clicking("Next") == rising[25:]
    assert after_clicking("Carbon") == rising[::-1][:25]
    assert after_clicking("Verdict")[:2] == [FLAT, FOREIGN]
    browser.all("input")[0].send_keys("<B>")
    assert [row[0] for row in browser.cells("Values")] == [MARKUP]


def test_hovering_names_the_sample_as_text(browser, reports):
    browser.open(reports.predict)
    assert browser.hover(browser.marks(MAP, "symbol")[-1]).startswith(f"{FLAT}\nrescan")
    browser.open(reports.validate)
    points = browser.marks("Residuals by ph", "symbol")
    assert len(points) == 90 and MARKUP in browser.texts(".role-legend-label text")
    last = peat.where(rows(reports.folder / "held_out.csv"), property="carbon_g_kg")[-1]
    assert browser.hover(points[-1]).startswith(last["sample_id"] + "\n")
    assert browser.hover(browser.marks("Coverage by group", "symbol")[0]).split("\n")[0] in (
        MARKUP,
        "north",
        "south",
    )
    assert browser.all("b") == []


def test_choosing_another_sample(browser, reports):
    browser.open(reports.predict).choose("Sample", f"{FOREIGN} (outside)")
    assert len(browser.marks("As scanned", "line")) == 5
    assert "unlike the library" in browser.texts("p", browser.titled("section", "Flagged spectra"))[-1]


def test_wavenumbers_fall_and_axes_have_units(browser, reports):
    figure = browser.open(reports.peaks).figure("The whole spectrum")
    assert browser.texts(".role-axis-title text", figure) == ["Wavenumber (cm⁻¹)", "Absorbance"]
    places = {label.text: label.rect["x"] for label in browser.all("figure.wide .role-axis-label text")[:20]}
    assert places["3000"] < places["1000"]
    figure = browser.open(reports.validate).figure("Predicted against measured")
    assert browser.texts(".role-axis-title text", figure) == [
        "Measured carbon (g/kg)",
        "Predicted carbon (g/kg)",
    ]


def test_a_chart_is_saved_as_svg(browser, reports):
    browser.open(reports.validate).titled("figure:has(.role-legend) .save", "Save").click()
    saved = browser.downloads / "predicted-against-measured.svg"
    browser.wait_until(saved.exists)
    assert MARKUP in [text.text for text in ElementTree.parse(saved).iter("{http://www.w3.org/2000/svg}text")]
    browser.settle()


def test_on_paper_every_sample_is_listed(browser, reports, tmp_path):
    browser.open(reports.predict)
    (tmp_path / "r.pdf").write_bytes(base64.b64decode(browser.devtools("Page.printToPDF")["data"]))
    paper = subprocess.run(
        ["pdftotext", tmp_path / "r.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert [name for name in reports.new_ids[1:] if name not in paper] == []
    assert paper.count("Carbon (g/kg)") > 1  # The head of the table, on each of its sheets.
    assert "Checksum" in paper and "Save as SVG" not in paper
    assert len(browser.cells("Values")) == 25


@pytest.mark.parametrize("count", [1, 10_000])
def test_the_page_does_not_grow_with_the_batch(browser, reports, tmp_path, count):
    ids, axis, values, _ = simulated_soils(count, seed=3)
    scans = write_spectra(tmp_path / "scans.csv", ids, axis, values.round(4))
    browser.open(reports.write(f"batch{count}", "predict", reports.model, scans))
    for _ in range(2):
        browser.titled("button", "Sample").click()
    assert browser.cells("Values")[0][0] == ids[-1]
    assert browser.run("return document.querySelectorAll('*').length") < 3000


def test_spikes_kept_columns_and_wide_output(browser, reports, tmp_path):
    scans = [[name, f"<i>bag {i}", *reports.new_values[i]] for i, name in enumerate(reports.new_ids)]
    new = write_table(tmp_path / "new.csv", ["sample_id", "unit", *reports.axis], scans)
    spikes = write_table(
        tmp_path / "spikes.csv", ["sample_id", "carbon_g_kg", "clay_pct"], [[MARKUP, 12.5, 30]]
    )
    options = ["--spike", spikes, "--keep", "unit", "--wide"]
    browser.open(reports.write("spiked", "predict", reports.model, new, *options))
    assert browser.cells("Values")[0][:4] == [MARKUP, "<i>bag 0", "12.5measured", "30.0measured"]
    assert browser.cells("Faulty scans")[0][0] == FLAT


def test_a_large_batch_is_counted_whole_and_shown_in_part(browser, tmp_path):
    axis, names = np.arange(4000.0, 599, -100), [f"p{i}" for i in range(20)]
    ids, _, values, amounts = simulated_soils(6000, axis=axis)
    contents = 10 + amounts[:, :1] * np.arange(1, 21)
    lab = write_table(tmp_path / "lab.csv", ["id", *names], zip(ids, *contents.T, strict=True))
    options = "--lab", lab, "--property", ",".join(names), "--method", "pls", "--components", "4:4"
    library = write_spectra(tmp_path / "library.csv", ids[:300], axis, values[:300])
    loamspec("train", library, *options, "--steps", "none", "-o", tmp_path / "model.loam")
    values[1000::100, 20] += 0.5
    batch, page = write_spectra(tmp_path / "batch.csv", ids, axis, values), tmp_path / "page.html"
    predicted = rows(loamspec("predict", tmp_path / "model.loam", batch, "--report", page).stdout)
    flagged = {row["sample_id"] for row in predicted if row["verdict"] != "ok"}
    shown = {row["sample_id"] for row in tables(page)["predictions"]}
    assert set(ids[1000::100]) <= flagged <= shown and 4900 < len(shown) < 5100
    assert browser.open(page).texts("h1") == [f"{6000 - len(flagged):,} of 6,000 samples are ready to use"]
    assert f"Below are {len(shown):,} of these" in browser.texts(".warning")[0]
