"""predict in pieces, and the forms of its output, on simulated soils."""

import csv
import gzip
import json
import os
import subprocess

import numpy as np
import pytest
from support import PROGRAM, loamspec, rows, simulated_soils, write_spectra, write_table

BOTH = "--property carbon_g_kg,clay_pct"


def scattered_scans(soils, count=40):
    """Two scans of each soil, as far apart as they can be, and some samples that deserve a note."""
    ids, _, values, amounts = simulated_soils(count, seed=3)
    values[::9] += 0.8 * np.exp(-(((soils.axis - 2000) / 80) ** 2))
    values[5] = 1.2
    scans = write_spectra(soils.new, ids * 2, soils.axis, np.vstack([values, values + 0.01]))
    sheet = [
        [ids[i], 40 * amounts[i, 0] + 2, 60 * amounts[i, 2] if i % 2 else ""] for i in range(1, count, 3)
    ]
    return scans, write_table(soils.new.with_name("spikes.csv"), soils.header[:3], sheet)


@pytest.mark.parametrize(
    "recipe, options",
    [
        ("", ""),
        ("", "--spike SPIKES --json"),
        ("--method pls --bounds 10:30", "--wide"),
        ("--method local --k 30:60:10", "--json --list-neighbours 3"),
        ("--method local --k 10,30,50", "--spike SPIKES --json --list-neighbours 2"),
        ("--method local --k 40", "--validate-nearest --json"),
        ("--method bayes --prior normal:1 --draws 200 --no-refit --keep-unconverged", ""),
    ],
)
def test_pieces_give_the_bytes_and_notes_of_the_whole(soils, recipe, options):
    soils.train(f"{BOTH} {recipe}")
    scans, spikes = scattered_scans(soils)
    words = ["predict", soils.model, scans, "--digits", 17, *options.replace("SPIKES", str(spikes)).split()]
    whole = loamspec(*words)
    for size in (3, 13):
        pieces = loamspec(*words, "--at-once", size)
        assert pieces.stdout == whole.stdout
        assert sorted(pieces.stderr.splitlines()) == sorted(whole.stderr.splitlines())


def test_collected_streamed_piped_and_gzipped_output_agree(soils, tmp_path):
    soils.train("--method local --k 30,50")
    scans, _ = scattered_scans(soils)

    def run(source, name, *options, **keywords):
        sides = ["--neighbours", tmp_path / "near.csv", "--validation", tmp_path / "sizes.csv"]
        loamspec("predict", soils.model, source, "-o", tmp_path / name, *sides, *options, **keywords)
        return [(tmp_path / file).read_bytes() for file in (name, "near.csv", "sizes.csv")]

    for name in ("out.csv", "out.json"):
        whole = run(scans, name)
        assert run(scans, name, "--at-once", 7, "--report", tmp_path / "r.html") == whole
        packed, *sides = run("/dev/stdin", f"{name}.gz", "--at-once", 7, input=scans.read_text())
        assert [gzip.decompress(packed).replace(b"/dev/stdin", bytes(scans)), *sides] == whole
    assert json.loads(whole[0])["rescan"][0]["fault"] == "flat"


@pytest.fixture
def many(soils):
    """More scans than a spool keeps in memory."""
    soils.train("--method pls")
    header, *lines = soils.new.read_text().splitlines(keepends=True)
    soils.new.write_text(header + "".join(f"{i}_{line}" for i in range(200) for line in lines))
    return soils


def test_the_temporary_file(many, tmp_path):
    (room := tmp_path / "room").mkdir()
    done = loamspec("predict", many.model, many.new, env={**os.environ, "TMPDIR": str(room)})
    values = [row["prediction"] for row in rows(done.stdout)]
    assert values == values[:15] * 200 and list(room.iterdir()) == []
    done = loamspec("predict", many.model, many.new, env={**os.environ, "TMPDIR": str(room / "no")}, status=1)
    assert "set TMPDIR" in done.stderr and done.stdout == ""


def test_gzipped_bytes_do_not_depend_on_the_pieces(many, tmp_path):
    many.train("--method local --k 20")
    files = []
    for size, name in [(3000, "near.csv"), (3000, "near.csv.gz"), (700, "near.csv.gz")]:
        loamspec("predict", many.model, many.new, "--at-once", size, "--neighbours", tmp_path / name)
        files.append((tmp_path / name).read_bytes())
    assert files[1] == files[2] and gzip.decompress(files[1]) == files[0]


def test_a_late_fault_in_the_input_gives_no_output(many):
    with many.new.open("a") as file:
        file.write("last,1,2\n")
    assert loamspec("predict", many.model, many.new, "--at-once", 10, status=1).stdout == ""


def test_a_closed_pipe_leaves_no_side_file(many, tmp_path):
    many.train("--method local --k 20")
    before = set(tmp_path.iterdir())
    words = [
        PROGRAM,
        "predict",
        many.model,
        many.new,
        "-q",
        "--at-once",
        "50",
        "--neighbours",
        tmp_path / "n.csv",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert set(tmp_path.iterdir()) == before


def test_wide_holds_the_long_table(soils):
    soils.train(f"{BOTH} --method pls")
    long, wide = soils.predict(), soils.predict("--wide")
    assert [row["sample_id"] for row in wide] == soils.new_ids
    for i, row in enumerate(long):
        name = row["property"]
        assert wide[i // 2][name] == row["prediction"]
        for detail in ("lower", "upper", "unit", "verdict", "reason"):
            assert wide[i // 2][f"{name}_{detail}"] == row[detail]


AWKWARD = ["=1+1", "+SUM(A1)", "-2-3", "@home", "'=guarded", "-5", "007", 'a,"b"']


def with_columns(soils, ids, header, cells):
    table = [[i, *c, *v] for i, c, v in zip(ids, cells, soils.new_values, strict=False)]
    return write_table(soils.new, ["sample_id", *header, *soils.axis], table)


def test_kept_columns(soils):
    soils.train(f"{BOTH} --method pls")
    cells = [["", "-3.50", "x"], ["007", "12", "y"], ["=cmd()", "-3.50", "z"]]
    with_columns(soils, ["a", "b", "a"], ["plot", "latitude", "unit"], cells)
    for options, step in ([], 2), (["--wide"], 1):
        found = soils.predict("--keep", "plot,latitude", "--keep", "file", "--at-once", 1, *options)[::step]
        assert [(r["plot"], r["latitude"], r["file"]) for r in found] == [
            ("'=cmd()", "-3.50", str(soils.new)),
            ("007", "12", str(soils.new)),
        ]
    done = loamspec("predict", soils.model, soils.new, "--keep", "unit")
    assert (rows(done.stdout)[0]["unit"], rows(done.stdout)[0]["input_unit"]) == ("g/kg", "x")
    assert "more than one unit" in done.stderr
    assert (
        "did you mean 'plot'"
        in loamspec("predict", soils.model, soils.new, "--keep", "plto", status=1).stderr
    )


def test_ids_like_formulas_stay_text_and_join_again(soils, tmp_path):
    soils.train("--method local --k 40")
    guarded = [f"'{i}" if i.lstrip("'")[0] in "=+-@" else i for i in AWKWARD]
    with_columns(soils, guarded, ["tag"], [[i] for i in guarded])

    def predicted(*options):
        return json.loads(loamspec("predict", soils.model, soils.new, "--json", *options).stdout)[
            "predictions"
        ]

    assert [(row["sample_id"], row["tag"]) for row in predicted("--keep", "tag")] == [(i, i) for i in AWKWARD]
    loamspec("predict", soils.model, soils.new, "--wide", "-o", tmp_path / "wide.csv")
    assert [row["sample_id"] for row in rows(tmp_path / "wide.csv")] == guarded
    assert {row["basis"] for row in predicted("--spike", tmp_path / "wide.csv")} == {"measured"}

    chosen = [row[0] for row in csv.reader(loamspec("select", soils.new, "--n", 6).stdout.splitlines())][1:]
    sheet = write_table(tmp_path / "measured.csv", soils.header[:2], [[i, 20] for i in chosen])
    bases = [row["basis"] for row in predicted("--spike", sheet)]
    assert {i for i, basis in zip(guarded, bases, strict=True) if basis == "measured"} == set(chosen)
