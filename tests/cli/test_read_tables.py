"""Tables of spectra as people save them, and writing them."""

import gzip
import json
import re

import instrument_files as make
import numpy as np
import pytest
from reading import read, refusal, saved
from support import assert_close, loamspec, rows, simulated_soils, write_spectra

_, AXIS, VALUES, _ = simulated_soils(5)
VALUES = VALUES.round(5)
IDS = ["007", "08_669", "PHS_9-12", "Müller 1", "x"]


def grid(label="{:g}", corner="sample_id", ids=IDS):
    return [
        [corner, *map(label.format, AXIS)],
        *([i, *map(str, v)] for i, v in zip(ids, VALUES, strict=True)),
    ]


def text(table, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in table)


def beside(columns, table):
    return [[*extra, *row] for extra, row in zip(zip(*columns, strict=True), table, strict=True)]


def turned(table):
    return list(zip(*table, strict=True))


def pairs(above_positions, above_values):
    labels, *scans = grid()
    return [row for i, *v in scans for row in (above_positions(i) + labels[1:], above_values(i) + v)]


def quoted(table):
    return [[f'"{cell}"' for cell in row] for row in table]


NUMBERS = ["", "1", "2", "3", "4", "5"]
BARE = [row[1:] for row in grid()]
LAYOUTS = {
    "plain": text(grid()),
    "no last break": text(grid()).strip(),
    "windows": "\ufeff" + text(grid(), end="\r\n"),
    "old mac": text(grid(), end="\r"),
    "doubled returns": text(grid(), end="\r\r\n"),
    "tabs": text(grid(), "\t"),
    "bars": text(grid(), "|"),
    "spaces": text(quoted(grid()), "  "),
    "spaces after commas": text(grid(), ", "),
    "trailing separators": text(grid(), ";", ";;\n"),
    "trailing separators below the header": text(grid()[:1]) + text(grid()[1:], end=",\n"),
    "decimal commas": text(grid("{:.1f}"), ";").replace(".", ","),
    "quoted decimal commas": text(quoted(grid())).replace(".", ","),
    "excel's hint": "sep=;\n" + text(grid(), ";"),
    "title and empty rows": "Batch 3, May\n\n,,,\n" + text(grid()[:3]) + "\n" + text(grid()[3:]) + ",,\n\n",
    "padded titles": ("Note" + "," * len(AXIS) + "\n") * 12 + text(grid()),
    "comments": "# exported; 2020\n# by us\n" + text(grid()),
    "windows-1252": text(grid()).encode("cp1252"),
    "utf-16": text(grid(), "\t", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(text(grid()).encode()),
    "xlsx": make.xlsx(
        {"s": [["Title"], [], ["id", *AXIS], *([i, *v] for i, v in zip(IDS, VALUES, strict=True))]}
    ),
    "r": text(quoted(beside([NUMBERS], grid("X{:g}", "soil")))),
    "r write.table": text(quoted(grid("X{:g}")), " ").removeprefix('"sample_id" '),
    "pandas": text(grid("{:.1f}", "")),
    "column numbers above": text([[str(c) for c in range(len(AXIS) + 1)], *grid()]),
    "made-up names above": text([[f"V{c + 1}" for c in range(len(AXIS) + 1)], *grid()]),
    "units above": text([["", *["Abs"] * len(AXIS)], *grid()]),
    "a column called 0": text(grid(corner="0")),
    "lucas": text(grid("spc.{:.1f}", "POINT_ID")),
    "units in labels": text(grid("{:g} cm-1")),
    "thousands marks": text(quoted(grid("{:,.0f}"))),
    "thousands marks and decimals": text(grid("{:,.1f}"), "\t"),
    "exponents": text(grid("{:.18e}")),
    "afsis": text(beside([["Num", *NUMBERS[1:]], ["Depth", *["top"] * 5]], grid("m{:g}", "SSN"))),
    "ossl": text(
        beside(
            [["wr.1500kPa_usda", *"12345"], ["scan.mir.date.begin_iso.8601_yyyy.mm.dd", *["2019-01-01"] * 5]],
            grid("scan_mir.{:g}_abs", "id.layer_uuid_txt"),
        )
    ),
    "columns among the bands": text(
        [[*row[1:9], note, *row[9:], row[0]] for row in grid() for note in ['"a,\n""b"""']]
    ),
    "inch marks": text(beside([["core", *['6" deep'] * 5]], grid())),
    "transposed with its id heading": text(turned(grid())),
    "padded ids": text(quoted(grid(ids=[f"{i}\u00a0 " for i in IDS]))),
    "transposed": text(turned(grid(corner=""))),
    "transposed with decimal commas": "Title\n"
    + text(turned(grid(corner="Wavenumber")), ";").replace(".", ","),
    "transposed with units": text(turned(beside([["", *IDS], ["cm-1", *["Abs"] * 5]], BARE))),
    "transposed with a property": text(turned(beside([["", *IDS], ["carbon", *"91827"]], BARE))),
    "transposed with sites": text(turned(beside([["site", *"aabbb"], ["", *IDS]], BARE))),
    "transposed by pandas": text(turned(beside([["", *"01234"]], grid()))),
    "transposed with a row for the unit": text(turned(beside([["", *IDS], ["cm-1", *[""] * 5]], BARE))),
    "pairs of columns": text(turned(pairs(lambda i: ["cm-1"], lambda i: [i]))),
    "pairs of columns under names": text(turned(pairs(lambda i: [i, "cm-1"], lambda i: ["", "Abs"]))),
    "transposed by r": text(
        quoted(beside([["", *map(str, range(1, len(AXIS) + 1))]], turned(grid(corner="x"))))
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_clean_table(tmp_path, name):
    found = read(saved(tmp_path / "table", LAYOUTS[name]))
    assert found.ids == IDS
    assert np.array_equal(found.axis, AXIS) and np.array_equal(found.values, VALUES)


@pytest.mark.parametrize("corner", ["", "sample_id"])
@pytest.mark.parametrize(
    "ids", [NUMBERS[1:], ["1001", "1002", "1003", "1004", "1005"], [f"W110{i}" for i in range(5)]]
)
@pytest.mark.parametrize("turn", [list, turned])
def test_numbered_samples_are_not_taken_for_bands(tmp_path, corner, ids, turn):
    found = read(saved(tmp_path / "table", text(turn(grid(corner=corner, ids=ids)))))
    assert found.ids == ids and np.array_equal(found.values, VALUES)


def test_numbered_scans_of_one_control_soil_stay_rows(tmp_path):
    ids = [str(101 + i) for i in range(30)]
    assert read(write_spectra(tmp_path / "a.csv", ids, AXIS, VALUES[[0] * 30])).ids == ids


PAIRS = [[f"{x:.2f}", str(y)] for x, y in zip(AXIS, VALUES[0], strict=True)]
SCANS = {
    "bare": text(PAIRS),
    "header": '"x","y"\n' + text(PAIRS),
    "tabs": text(PAIRS, "\t", "\r\n"),
    "aligned": text([[f"{cell:>12}" for cell in row] for row in PAIRS], ""),
    "semicolons": text(PAIRS, ";").replace(".", ","),
    "spaces and decimal commas": text(PAIRS, " ").replace(".", ","),
    "settings around": "TITLE,a\nXUNITS,1/CM\nYUNITS,ABSORBANCE\nNPOINTS,171\nXYDATA\n"
    + text(PAIRS)
    + "\n[Comments]\nBy,us\n",
    "title": "Created as New Dataset,Sample 001\ncm-1,A\n" + text(PAIRS),
}


@pytest.mark.parametrize("name", SCANS)
def test_a_file_per_scan_takes_its_id_from_its_name(tmp_path, name):
    found = read(saved(tmp_path / "soil_1.0.dpt", SCANS[name]))
    assert found.ids == ["soil_1"]
    assert np.array_equal(found.axis, AXIS) and np.array_equal(found.values, VALUES[:1])


def test_files_of_one_name_in_two_folders_are_averaged_only_when_told(tmp_path):
    for folder, values in ("north", VALUES[0]), ("south", VALUES[1]):
        (tmp_path / folder).mkdir()
        np.savetxt(tmp_path / folder / "1.csv", np.c_[AXIS, values], "%g", ",")
    message = loamspec("read", tmp_path, "--average", status=1).stderr
    apart, together = re.findall(r"--id-pattern '(.*?)'", message)
    for pattern, ids in (apart, ["north/1", "south/1"]), (together, ["1"]):
        assert [
            row["sample_id"]
            for row in rows(loamspec("read", tmp_path, "--average", "--id-pattern", pattern).stdout)
        ] == ids


def test_numbers_in_file_names_stay_unless_they_are_replicates(tmp_path):
    for name in ["plot2.1.txt", "plot2.2.txt", "soil.0.txt", "soil.1.txt"]:
        saved(tmp_path / name, SCANS["bare"])
    assert read(tmp_path).ids == ["plot2.1", "plot2.2", "soil", "soil"]


def test_the_id_column_can_be_chosen_or_absent(tmp_path):
    path = saved(tmp_path / "a.csv", text(beside([["tube", *"abcde"]], grid())))
    assert read(path, "--id-column", "tube").ids == list("abcde")
    assert "did you mean 'tube'" in refusal(path, "--id-column", "tubes")
    bare = [saved(tmp_path / f"{name}.csv", text([row[1:] for row in grid()])) for name in "bc"]
    assert read(bare[0]).ids == NUMBERS[1:]
    assert len(read(*bare, "--average").ids) == 10


def test_a_table_with_two_ranges(tmp_path):
    visible = [[f"scan_visnir.{350 + 2 * i}_ref", *[str(i / 100)] * 4, "NA"] for i in range(40)]
    path = saved(tmp_path / "ossl.csv", text(beside(visible, grid("scan_mir.{:g}_abs"))))
    assert np.array_equal(read(path).values, VALUES)
    found = read(path, "--block", "visnir", status=3)
    assert found.ids == IDS[:4] and found.axis[0] == 350 and "without a spectrum: x" in found.notes


def test_gaps_and_shuffled_bands(tmp_path):
    kept = [
        0,
        *np.random.default_rng(1).permutation([b + 1 for b, x in enumerate(AXIS) if not 2300 < x < 2400]),
    ]
    found = read(saved(tmp_path / "a.csv", text([[row[b] for b in kept] for row in grid("m{:.1f}")])))
    assert np.array_equal(found.values, VALUES[:, np.array(sorted(kept[1:], reverse=True)) - 1])


def spoilt(column, cell):
    table = grid()
    table[2][column : column + 1] = cell
    return text(table)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (spoilt(3, ["abc"]), "row 3, column 4 (3960): 'abc' is not a number"),
        (spoilt(3, ["NaN"]), "row 3, column 4 (3960): 'NaN' is not a number"),
        (spoilt(3, ["1e999"]), "row 3, column 4 (3960): '1e999' is not a number"),
        (spoilt(1, [""]), "the cell is empty; --range 3980:600"),
        (spoilt(3, []), "row 3 has 171 cells, but the header has 172"),
        (spoilt(3, ["1", "2"]), "row 3 has 173 cells, but the header has 172"),
        (spoilt(0, [""]), "row 3 has no id"),
        (spoilt(0, ['"open']), "row 3 opens a quote"),
        (text(grid() + grid()), "row 7 repeats the header"),
        (text(grid()).replace("3980", "4000"), "both the band 4000"),
        (text(grid()[1:]), "header"),
        ("a,0.2,0.4,0.3,0.1\nb,0.3,0.5,0.4,0.2\n", "looks like a scan; add a header"),
        (text(grid()[:1]), "no spectra"),
        ("sample_id,carbon,clay\n1,2,3\n2,3,4\n3,4,5\n4,1,1\n", "holds no spectra"),
        ("", "is empty"),
        (text(PAIRS[:50] + PAIRS[49:]), "row 51: the position 3020 follows 3020"),
        (text([*PAIRS[:50], ["3000", "x"], *PAIRS[51:]]), "row 51, column 2: 'x' is not a number"),
        (text([PAIRS[0], ["x", "1"], *PAIRS[2:]]), "row 2: 'x' is not a band position"),
        (text([["x", "y"], ["NA", "0.5"], *PAIRS[1:]]), "row 2: 'NA' is not a band position"),
        (SCANS["header"] + "\n" + SCANS["header"], "row 174 is no band, but more bands follow"),
        (LAYOUTS["gzip"][:-20], "gzip data are cut off"),
        (LAYOUTS["xlsx"][:-20], "workbook is cut off"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "save it as XLSX or CSV"),
    ],
    ids=lambda value: value[:30] if len(value) < 60 and isinstance(value, str) else "",
)
def test_a_lone_bad_table_gets_one_message(tmp_path, contents, words):
    message = refusal(saved(tmp_path / "bad.csv", contents))
    assert "bad.csv" in message and words in message


def test_among_several_tables_a_bad_row_is_skipped(tmp_path):
    found = read(saved(tmp_path / "a", spoilt(3, ["abc"])), saved(tmp_path / "b", LAYOUTS["plain"]), status=3)
    assert len(found.ids) == 9 and "a: row 3, column 4" in found.notes


def test_range_leaves_out_a_ragged_end(tmp_path):
    assert np.array_equal(
        read(saved(tmp_path / "a", spoilt(1, ["NA"])), "--range", "3980:600").values, VALUES[:, 1:]
    )


def test_workbook_cells_read_as_they_are_shown(tmp_path):
    table = [
        ["id", 400, 402, 404],
        [(7, "000"), 1, 2, 3],
        [(43831, "yyyy-mm-dd"), 1, 2, 3],
        ['a "b"\tc', 1, 2, 3],
    ]
    table += [[("1.1000000000000001", "General"), 1, 2, 3]]
    path = saved(tmp_path / "a.xlsx", make.xlsx({"Notes": [["Read me"]], "Scans": table}))
    assert read(path, "--sheet", "Scans").ids == ["007", "2020-01-01", 'a "b"\tc', "1.1"]
    assert "did you mean 'Scans'" in refusal(path, "--sheet", "Scan")


@pytest.mark.parametrize("name", ["Müller", "é", "Ø1", "µ", "土壤", "Почва 1", "\U0001f331"])
def test_one_accent_is_enough_for_utf8(tmp_path, name):
    assert read(saved(tmp_path / "a", text(grid(ids=[*"abcd", name])))).ids[-1] == name


def test_encoding_can_be_named(tmp_path):
    path = saved(tmp_path / "a", text(grid(ids=["Łódź", *IDS[1:]])).encode("cp1250"))
    assert read(path, "--encoding", "windows-1250").ids[0] == "Łódź"
    assert "--encoding" in refusal(path, "--encoding", "utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_table_of_many_blocks_is_the_same_on_any_threads(tmp_path, encoding):
    ids, axis, values, _ = simulated_soils(1500)
    ids[-1] = "Côte d'Ivoire"
    ids[1::2] = [f"a,\n{sample}" for sample in ids[1::2]]
    path = write_spectra(tmp_path / "a.csv", ids, axis, values)
    saved(path, path.read_text().encode(encoding))
    for threads in (1, 3):
        found = read(path, "--threads", threads)
        assert found.ids == ids and np.array_equal(found.values, values)


def test_a_pipe_is_read():
    assert (
        loamspec("read", "/dev/stdin", input=LAYOUTS["tabs"]).stdout
        == loamspec("read", "/dev/stdin", input=LAYOUTS["plain"]).stdout
    )


def test_ids_never_run_as_formulas_and_come_back_whole(tmp_path):
    ids = ["=1+2", "@SUM(A1,B1)", "-5", "+x;=y", "'plain"]
    loamspec("read", write_spectra(tmp_path / "a.csv", ids, AXIS, VALUES), "-o", tmp_path / "b.csv")
    assert read(tmp_path / "a.csv").ids == ["'=1+2", "'@SUM(A1,B1)", "'-5", "'+x;=y", "'plain"]
    again = json.loads(loamspec("read", tmp_path / "b.csv", "--json").stdout)
    assert [scan["sample_id"] for scan in again["spectra"]] == ids
    assert_close(again["axis"], AXIS)
    assert_close(again["spectra"][0]["values"], VALUES[0])


def test_few_digits_leave_the_positions_whole(tmp_path):
    path = write_spectra(tmp_path / "a.csv", ["a"], [3999.681, 3997.752], [[0.123456, 1]])
    assert loamspec("read", path, "--digits", 2).stdout == "sample_id,3999.681,3997.752\na,0.12,1\n"


def test_an_output_named_gz_is_gzipped(tmp_path):
    path = saved(tmp_path / "a.csv", LAYOUTS["plain"])
    loamspec("read", path, "-o", tmp_path / "b.csv.gz")
    assert gzip.decompress((tmp_path / "b.csv.gz").read_bytes()).decode() == loamspec("read", path).stdout


@pytest.mark.parametrize("cell", ["", "err", "Inf"])
@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("header", [0, 1])
@pytest.mark.parametrize("width", [2, 6])
def test_a_spoilt_first_band_is_no_header(tmp_path, width, header, column, cell):
    table = [list(row[:width]) for row in turned(grid(corner="cm-1"))][1 - header :]
    table[header][column] = cell
    assert f"row {header + 1}" in refusal(saved(tmp_path / "a.csv", text(table)))


def test_a_first_position_without_a_value_is_no_title(tmp_path):
    assert "row 1, column 2" in refusal(saved(tmp_path / "a", text([PAIRS[0][:1], *PAIRS[1:]], " ")))


def test_a_row_of_ids_can_be_chosen_and_a_row_of_units_is_heeded(tmp_path):
    table = beside([["tube", *"abcde"], ["", *IDS], ["nm", *["%R"] * 5]], BARE)
    path = saved(tmp_path / "a", text(turned(table)))
    assert "took the ids from row 1" in read(path).notes
    assert_close(read(path, "--to-signal", "reflectance").values, VALUES / 100)
    table[0][1] = "soil"
    assert read(saved(path, text(turned(table))), "--id-column", "soil").ids == IDS


def test_a_last_scan_without_a_heading_is_kept(tmp_path):
    found = read(saved(tmp_path / "a", text(turned(grid(ids=[*"abcd", ""])))))
    assert found.ids == [*"abcd", "a_5"] and np.array_equal(found.values, VALUES)


def test_long_numbers_across_a_coarse_table_are_ids(tmp_path):
    ids = [str(617262 + i) for i in range(5)]
    table = turned([["", *ids][r : r + 1] + row[::10] for r, row in enumerate([BARE[0], *[BARE[1]] * 5])])
    assert read(saved(tmp_path / "a", text(table))).ids == ids


def test_pairs_of_columns_need_one_axis_but_no_names(tmp_path):
    table = pairs(lambda i: ["cm-1"], lambda i: ["Absorbance"])
    assert read(saved(tmp_path / "a", text(turned(table)))).ids == [f"a_{i}" for i in range(1, 6)]
    table[2][1] = "4001"
    assert "column 3 holds other positions" in refusal(saved(tmp_path / "a", text(turned(table))))


def test_labels_with_an_underscore_for_the_point(tmp_path):
    found = read(saved(tmp_path / "a", "id,x400,x400_5,x401,x401_5\na,1,2,3,4\n"))
    assert list(found.axis) == [400, 400.5, 401, 401.5] and list(found.values[0]) == [1, 2, 3, 4]


def test_a_title_is_no_row_of_headings(tmp_path):
    assert read(saved(tmp_path / "a", "By,us,today\nXYDATA\n" + SCANS["bare"])).ids == ["a"]
    twins = text(turned(grid(ids=["s"] * 5)[:3]))
    assert read(saved(tmp_path / "a", "Batch 3, May\n" + twins)).ids == ["s", "s"]
