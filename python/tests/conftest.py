"""These tests run against an installed package: `./run test-packages` installs the wheel for them."""

from pathlib import Path
from types import SimpleNamespace

import loamspec
import pandas as pd
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
UNITS = {"axis": "nm", "signal": "absorbance"}


@pytest.fixture(scope="session")
def soils():
    """The example, and what a quick model trained on its files predicts."""
    paths = SimpleNamespace(spectra=EXAMPLES / "nirsoil/library.csv.gz", lab=EXAMPLES / "nirsoil/lab.csv")
    recipe = {"method": "pls", "components": 8, "property": "carbon_pct", **UNITS}
    model = loamspec.train(paths.spectra, paths.lab, **recipe)
    new = loamspec.read(EXAMPLES / "nirsoil/new.csv.gz")[:12]
    return SimpleNamespace(
        paths=paths,
        recipe=recipe,
        library=loamspec.read(paths.spectra, **UNITS),
        lab=pd.read_csv(paths.lab),
        new=new,
        model=model,
        expected=model.predict(new)["prediction"].tolist(),
    )


@pytest.fixture(scope="session")
def peat():
    return SimpleNamespace(spectra=EXAMPLES / "peat/library.csv.gz", lab=EXAMPLES / "peat/lab.csv")
