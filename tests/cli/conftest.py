from types import SimpleNamespace

import numpy as np
import pytest
from jobs import write_inputs
from reports import Reports
from support import column, loamspec, rows, simulated_soils, write_spectra, write_table


@pytest.fixture
def soils(tmp_path):
    """A simulated library with a sheet, new scans with their true values, and short cuts to run on them."""
    ids, axis, values, amounts = simulated_soils(120)
    new_ids, _, new_values, new_amounts = simulated_soils(15, seed=2)
    sheet = [
        [name, 40 * a[0], "" if i % 4 == 0 else 60 * a[2], f"site{i % 6}", 7.5, np.exp(4 * a[1])]
        for i, (name, a) in enumerate(zip(ids, amounts, strict=True))
    ]
    header = ["sample_id", "carbon_g_kg", "clay_pct", "site", "constant", "skewed"]
    made = SimpleNamespace(ids=ids, axis=axis, values=values, amounts=amounts, sheet=sheet, header=header)
    made.new_ids, made.new_values, made.new_amounts = new_ids, new_values, new_amounts
    made.library = write_spectra(tmp_path / "library.csv", ids, axis, values)
    made.lab = write_table(tmp_path / "lab.csv", header, sheet)
    made.new = write_spectra(tmp_path / "new.csv", new_ids, axis, new_values)
    made.model = tmp_path / "model.loam"

    def train(options, library=made.library, lab=made.lab, **keywords):
        words = ["--property", "carbon_g_kg"] * ("--property" not in options) + options.split()
        return loamspec("train", library, "--lab", lab, *words, "-o", made.model, **keywords)

    def predict(*options, scans=made.new):
        return rows(loamspec("predict", made.model, scans, "--digits", 17, *options).stdout)

    def predictions(options, **keywords):
        train(options, **keywords)
        return column(predict(), "prediction")

    made.train, made.predict, made.predictions = train, predict, predictions
    return made


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    return Reports(tmp_path_factory.mktemp("reports"))


@pytest.fixture(scope="session")
def small_inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("jobs"), 42, 6)
