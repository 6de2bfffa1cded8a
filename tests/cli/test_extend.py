"""train --extend, on simulated soils."""

import json

import numpy as np
import pytest
from support import assert_close, column, loamspec, rows, simulated_soils, write_spectra, write_table

RECIPE = "--method pls --components 5 --steps snv --property carbon_g_kg,clay_pct --group site"


def extend(soils, part, *options, header=None, sheet=None, values=None, **keywords):
    """Adds a slice of the fixture's library to its model, and gives the run and the new model."""
    folder = soils.model.parent
    values = soils.values[part] if values is None else values
    scans = write_spectra(folder / "more.csv", soils.ids[part], soils.axis, values)
    lab = write_table(folder / "more_lab.csv", header or soils.header, sheet or soils.sheet[part])
    words = ["train", "--extend", soils.model, scans, "--lab", lab, "--json", "-o", folder / "grown.loam"]
    return loamspec(*words, *options, **keywords), folder / "grown.loam"


def train_on(soils, count, options=RECIPE, sheet=None):
    soils.train(
        options,
        lab=write_table(soils.model.parent / "part.csv", soils.header, (sheet or soils.sheet)[:count]),
    )


def predictions(model, soils):
    return column(rows(loamspec("predict", model, soils.new, "--digits", 17).stdout), "prediction")


@pytest.mark.parametrize("options", [RECIPE, "--method local --k 30,50", "--where site!=site1", ""])
def test_it_equals_training_on_everything(soils, options):
    train_on(soils, 80, options)
    before = soils.model.read_bytes()
    _, grown = extend(soils, slice(80, None), "--folds", 0)
    assert soils.model.read_bytes() == before
    assert_close(predictions(grown, soils), soils.predictions(options), 1e-9)


def test_repeated_ids_replace_and_gaps_keep(soils):
    wrong = [[row[0], 99 if i == 75 else row[1], *row[2:]] for i, row in enumerate(soils.sheet)]
    train_on(soils, 80, sheet=wrong)
    gaps = [[*row[:2], "" if i < 10 else row[2], *row[3:]] for i, row in enumerate(soils.sheet[70:])]
    done, grown = extend(soils, slice(70, None), sheet=gaps)
    assert "10 samples were in the library already" in done.stderr and "added 40 samples" in done.stderr
    assert_close(predictions(grown, soils), soils.predictions(RECIPE), 1e-9)


def test_other_soils_under_old_ids_are_refused(soils):
    soils.train(RECIPE)
    others = simulated_soils(20, seed=9)[2]
    done, grown = extend(soils, slice(20), values=others, status=1)
    assert "may be other soils" in done.stderr and not grown.exists()
    extend(soils, slice(20), "--replace", values=others)


def test_units_are_converted_and_columns_may_be_missing(soils):
    train_on(soils, 80)
    sheet = [["", "%"], *([row[0], row[1] / 10] for row in soils.sheet[80:])]
    done, grown = extend(soils, slice(80, None), header=soils.header[:2], sheet=sheet)
    assert "no column 'clay_pct'" in done.stderr and "no column 'site'" in done.stderr
    old, new = predictions(soils.model, soils), predictions(grown, soils)
    assert_close(new[1::2], old[1::2], 1e-9)
    assert_close(new[::2], soils.predictions(RECIPE)[::2], 1e-9)


def changes(done):
    return {row["samples"]: row for row in json.loads(done.stdout)["extension"]}


def test_a_new_kind_of_soil_shows_as_better(soils):
    train_on(soils, 80, "--method pls --components 6 --steps none")
    mineral = np.linspace(0.1, 0.5, 40)[:, None] * np.exp(-(((soils.axis - 2850) / 60) ** 2))
    found = changes(extend(soils, slice(80, None), values=soils.values[80:] + mineral)[0])
    assert (found["new"]["n"], found["earlier"]["n"], found["all"]["n"]) == (40, 80, 120)
    assert found["new"]["change"] == "better" and found["new"]["rmse_after"] < found["new"]["rmse_before"] / 3


def test_wrong_values_show_as_worse(soils):
    """A model that had seen its test samples would fit these."""
    train_on(soils, 80, "--method local --k 30")
    muddled = [[row[0], *other[1:]] for row, other in zip(soils.sheet[80:], soils.sheet[:40], strict=True)]
    found = changes(extend(soils, slice(80, None), sheet=muddled)[0])
    assert found["earlier"]["change"] == "worse" and found["new"]["rmse_after"] > 8


def test_wrong_usage(soils):
    soils.train(RECIPE)
    assert "keeps the old model's recipe" in extend(soils, slice(5), "--k", 20, status=2)[0].stderr
    assert "overwritten" in extend(soils, slice(5), "-o", soils.model, status=2)[0].stderr
    assert "needs --extend" in soils.train("--replace", status=2).stderr
    done, _ = extend(soils, slice(5), header=["sample_id", "x"], sheet=[[soils.ids[0], 1]], status=1)
    assert "no column 'carbon_g_kg'" in done.stderr
