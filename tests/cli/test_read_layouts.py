"""Long tables, and what stands beside spectra and could pass for them."""

import numpy as np
import pytest
from reading import read, refusal, saved
from support import assert_close, loamspec, rows, simulated_soils, write_spectra, write_table

IDS, AXIS, VALUES, _ = simulated_soils(4)


def assert_soils(found, ids=IDS, values=VALUES):
    assert found.ids == ids and np.array_equal(found.axis, AXIS) and np.array_equal(found.values, values)


@pytest.mark.parametrize(
    ("axis", "before", "after"),
    [
        (np.arange(4000, 599, -20), ["2020"], []),
        (np.arange(4000, 599, -20), [], ["2019", "2020", "2021"]),
        (np.arange(3999.7, 599, -19.3), ["2020", "clay"], ["2021"]),
        (np.arange(400, 1001, 2), [], ["2020", "2021"]),
        (np.arange(2000, 599, -4), ["2020"], []),
        (np.arange(600, 4001, 16), ["5", "15", "30"], []),
        (np.r_[4000:2700:-20, 1800:599:-20], [], ["2020"]),
        (np.arange(1100, 2499), [str(year) for year in range(2015, 2025)], []),
    ],
)
@pytest.mark.parametrize("prefix", ["", "X"])
def test_a_column_named_like_a_number_is_no_band(tmp_path, axis, before, after, prefix):
    ids, _, values, _ = simulated_soils(3, axis=axis)
    header = ["sample_id", *(f"{prefix}{label}" for label in (*before, *axis, *after))]
    table = [[i, *[25] * len(before), *v, *[25] * len(after)] for i, v in zip(ids, values, strict=True)]
    found = read(write_table(tmp_path / "years.csv", header, table))
    assert np.array_equal(found.axis, axis) and np.array_equal(found.values, values)
    assert f"{prefix}{(before + after)[0]}" in found.notes and "out of line" in found.notes


@pytest.mark.parametrize(
    "axis",
    [
        np.r_[1000:4001:20, 940:1000:20],
        np.r_[600:2000:20, 2020:4001:20, 2000],
        np.r_[1102, 1100, 1104:1200:2],
        np.r_[400:1800:10, 2400, 2410],
        np.r_[400:1000:2, 1002],
        np.r_[400:1000:2, 1010:1060:10],
        np.cumsum(np.r_[400, np.random.default_rng(1).geometric(0.05, 40), 300]),
    ],
)
def test_bands_out_of_order_or_after_a_gap_stay_bands(tmp_path, axis):
    ids, _, values, _ = simulated_soils(3, axis=axis)
    assert np.array_equal(read(write_spectra(tmp_path / "odd.csv", ids, axis, values)).axis, np.sort(axis))


def test_bands_shuffled_at_either_end_all_stay(tmp_path):
    random = np.random.default_rng(1)
    for turn in range(20):
        axis = np.arange(600.0, 1400, 10)
        random.shuffle(axis[: turn % 13])
        random.shuffle(axis[-random.integers(1, 13) :])
        path = write_spectra(tmp_path / "odd.csv", ["a"], axis, [np.ones(len(axis))])
        assert np.array_equal(read(path).axis, np.sort(axis))


def test_a_property_named_like_a_number_can_be_learned(tmp_path):
    ids, axis, values, amounts = simulated_soils(40)
    table = [[i, 10 * a, *v] for i, a, v in zip(ids, amounts[:, 0], values, strict=True)]
    library = write_table(tmp_path / "years.csv", ["sample_id", 2020, *axis], table)
    model = tmp_path / "model.loam"
    loamspec("train", library, "--property", 2020, "--method", "pls", "--steps", "none", "-o", model)
    predicted = [float(row["prediction"]) for row in rows(loamspec("predict", model, library).stdout)]
    assert_close(predicted, 10 * amounts[:, 0], 0.1)


@pytest.mark.parametrize(
    "labels", [["Total"], ["MEAN:", "SD"], ["Min", "Max", "Average"], [f"{IDS[-1]} Average", "Grand Average"]]
)
def test_summaries_are_no_scans(tmp_path, labels):
    ids, values = IDS + labels, np.vstack([VALUES, *[VALUES.mean(axis=0)] * len(labels)])
    for path in (
        write_spectra(tmp_path / "rows.csv", ids, AXIS, values),
        write_table(tmp_path / "columns.csv", ["cm-1", *ids], np.column_stack([AXIS, values.T])),
    ):
        found = read(path)
        assert_soils(found)
        assert ", ".join(labels) in found.notes


def test_a_summary_may_lack_its_id_and_its_values(tmp_path):
    table = [["north", i, *v] for i, v in zip(IDS, VALUES, strict=True)] + [["Total", "", 4]]
    assert_soils(read(write_table(tmp_path / "rows.csv", ["site", "sample_id", *AXIS], table)))
    table = [*np.column_stack([AXIS, VALUES.T]), ["Total", *VALUES.sum(axis=1)]]
    assert_soils(read(write_table(tmp_path / "columns.csv", ["cm-1", *IDS], table)))


@pytest.mark.parametrize(
    "ids", [["Mean", "a", "b", "c"], ["a", "b", "STD", "STD"], ["a", "b", "Max", "c mean"]]
)
def test_a_scan_may_be_named_like_a_summary(tmp_path, ids):
    assert_soils(read(write_spectra(tmp_path / "rows.csv", ids, AXIS, VALUES)), ids)


def long_cells(ids=IDS):
    return [(i, x, y) for i, scan in zip(ids, VALUES, strict=True) for x, y in zip(AXIS, scan, strict=True)]


@pytest.mark.parametrize("ids", [IDS, ["1001", "1002", "1003", "1004"], ["a", "a", "b", "b"]])
def test_long_tables(tmp_path, ids):
    cells = long_cells(ids)
    melted = sorted(cells, key=lambda cell: -cell[1])
    for header, table in (
        (["id", "wavenumber", "value"], cells),
        (["Probe", "Wellenzahl", "Extinktion"], cells),
        (["soil", "variable", "value"], [(i, f"X{x}", y) for i, x, y in melted]),
        (["cm-1", "sample", "absorbance"], [(x, i, y) for i, x, y in melted]),
        (["", "site", "sample_id", "name", "value"], [(n, "north", *cell) for n, cell in enumerate(cells)]),
    ):
        assert_soils(read(write_table(tmp_path / "long.csv", header, table)), ids)


def test_a_long_table_may_have_units_and_a_total(tmp_path):
    table = [("", "cm-1", "AU"), *long_cells(), ("Total", "", 700)]
    assert_soils(read(write_table(tmp_path / "long.csv", ["id", "wavenumber", "value"], table)))


def test_positions_may_all_have_thousands_marks(tmp_path):
    ids, axis, values, _ = simulated_soils(3, axis=np.arange(1100, 2500, 20))
    labels = [f"{x:,}" for x in axis]
    cells = [
        (i, x, y) for i, scan in zip(ids, values, strict=True) for x, y in zip(labels, scan, strict=True)
    ]
    for path in (
        write_spectra(tmp_path / "rows.csv", ids, labels, values),
        write_table(tmp_path / "columns.csv", ["nm", *ids], zip(labels, *values, strict=True)),
        write_table(tmp_path / "long.csv", ["id", "nm", "value"], cells),
    ):
        assert np.array_equal(read(path).axis, axis)


def test_a_long_table_states_its_signal_and_may_have_several_axes(tmp_path):
    cells = [(i, x, 10**-y) for i, x, y in long_cells() if i != IDS[2] or x < 3900]
    path = write_table(tmp_path / "long.csv", ["id", "wavenumber", "reflectance"], cells)
    assert_close(read(path, "--to-signal", "absorbance").values, VALUES[:, AXIS < 3900])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("s1_001,3000,0.5", "s1_001 has 2 values at 3000 but 1 at 4000"),
        ("s1_001,3001,", "row 686, column 3 (value): the cell is empty"),
        ("s1_001,edge,0.5", "row 686: 'edge' is not a band position"),
        (",3001,0.5", "row 686 has no id"),
        ("lone,3000,0.5", "lone has 1 band"),
    ],
)
def test_faults_of_a_long_table_are_named(tmp_path, row, words):
    text = write_table(tmp_path / "long.csv", ["id", "wavenumber", "value"], long_cells()).read_text()
    assert words in refusal(saved(tmp_path / "long.csv", f"{text}{row}\n"))


def test_a_sheet_of_sites_and_years_is_no_long_table(tmp_path):
    table = [(f"site{site}", year, 1.5 + site) for site in range(9) for year in range(2018, 2023)]
    assert "no spectra" in refusal(write_table(tmp_path / "lab.csv", ["site", "year", "carbon"], table))
