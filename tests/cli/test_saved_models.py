"""Models that earlier versions saved must open whole and give the predictions that they gave then."""

import gzip
import json
import re
import sqlite3
from contextlib import closing

import pytest
from save_models import MODELS, SAVED, UNITS
from support import assert_close, column, loamspec, rows


def is_number(text):
    return re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text)


def query(model, sql):
    with closing(sqlite3.connect(model)) as database:
        return database.execute(sql).fetchone()[0]


@pytest.mark.parametrize(
    "packed", sorted(SAVED.glob("*/*.loam.gz")), ids=lambda path: str(path.relative_to(SAVED))
)
def test_a_saved_model_gives_its_predictions(packed, tmp_path):
    name, model = packed.name.removesuffix(".loam.gz"), tmp_path / "model.loam"
    model.write_bytes(gzip.decompress(packed.read_bytes()))
    scans, expected = packed.with_name(f"{name}.scans.csv"), rows(packed.with_name(f"{name}.expected.csv"))
    found = rows(loamspec("predict", model, scans, *UNITS, "--digits", 12).stdout)
    for heading, first in expected[0].items():
        if is_number(first):
            assert_close(column(found, heading), column(expected, heading))
        elif heading != "reason":  # Its wording may change.
            assert [row[heading] for row in found] == [row[heading] for row in expected]
    described = json.dumps(json.loads(loamspec("info", model, "--json").stdout)["model"])
    assert f"{query(model, 'SELECT count(*) FROM sample')} samples" in described


def test_todays_format_has_a_saved_model_of_each_method(soils):
    soils.train("--method pls")
    folder = SAVED / f"format-{query(soils.model, 'PRAGMA user_version')}"
    assert {path.name for path in folder.glob("*.loam.gz")} == {f"{model[0]}.loam.gz" for model in MODELS}
    methods = re.search(r"--method (\S+)", loamspec("train", "--help").stdout).group(1).split("|")
    assert set(methods) <= {model[0] for model in MODELS}
