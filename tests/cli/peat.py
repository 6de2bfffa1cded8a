"""What the tests of the peat methods share."""

import json

import numpy as np
from support import ROOT, SHARED, loamspec, rows

EXAMPLE = ROOT / "examples" / "peat"
LIBRARY, LAB = EXAMPLE / "library.csv.gz", EXAMPLE / "lab.csv"
DATA, EXPECTED = SHARED / "data" / "peat", SHARED / "expected" / "peat"
BASELINE = "resample:650:4000:1:linear,rubberband:hyperspec,normalise"
ABSORBANCE = "--signal", "absorbance", "--axis", "cm-1"


def info(model):
    return json.loads(loamspec("info", model, "--json", "--digits", 17).stdout)


def predict(model, spectra, *options):
    return rows(loamspec("predict", model, spectra, *options).stdout)


def treated(spectra, steps, *options):
    """The ids, axis and values that the steps give."""
    table = rows(loamspec("preprocess", spectra, "--steps", steps, "--digits", 17, *options).stdout)
    values = np.array([list(row.values())[1:] for row in table], float)
    return [row["sample_id"] for row in table], np.array(list(table[0])[1:], float), values


def where(table, **wanted):
    return [row for row in table if all(row[name] == value for name, value in wanted.items())]
