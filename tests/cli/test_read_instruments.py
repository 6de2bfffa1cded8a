"""Instrument files and folders of them."""

import gzip
import os

import instrument_files as make
import numpy as np
import pytest
from reading import read, refusal, saved
from support import SETS, SHARED, assert_close, loamspec, needs_shared, rows, simulated_soils

INSTRUMENT = SHARED / "data" / "instrument"
EXPECTED = rows(INSTRUMENT / "expected.csv") if SHARED.is_dir() else []
BLOCKS = {"sc_sample": "sample-single-channel", "sc_ref": "reference-single-channel", "raw": "raw"}
_, AXIS, VALUES, _ = simulated_soils(4)
SCAN = VALUES[0]


def assert_meets(found, row):
    assert len(found.axis) == int(row["n_points"])
    got = [found.axis[0], found.axis[-1], *found.values[0, :3], found.values[0].sum()]
    wanted = [float(row[name]) for name in ("x_first", "x_last", "y1", "y2", "y3", "y_sum")]
    np.testing.assert_allclose(got, wanted, rtol=1e-5, err_msg=row["file"])


@needs_shared
def test_every_main_block_is_met():
    main = [row for row in EXPECTED if row["main_block"] == "1" and row["x_unit"] != "Minutes"]
    assert len(main) > 70
    for row in main:
        found = read(INSTRUMENT / row["file"])
        assert_meets(found, row)
        assert ("warning" in found.notes) == row["file"].endswith("SPECFILE.DX"), found.notes


@needs_shared
def test_block_chooses_another_spectrum():
    names = BLOCKS | {"ab_no_atm_comp": "absorbance-original"}
    others = [
        r for r in EXPECTED if r["main_block"] == "0" and r["block"] in names and "batch" not in r["file"]
    ]
    assert len(others) > 20
    for row in others:
        assert_meets(read(INSTRUMENT / row["file"], "--block", names[row["block"]]), row)


@needs_shared
def test_a_chromatogram_is_refused():
    assert "not a spectrum" in refusal(INSTRUMENT / "spc" / "s_xy.spc")


@needs_shared
@pytest.mark.parametrize(
    ("folder", "name", "options"),
    [
        ("opus-yamsys-batch/spectra", "mir-yamsys", []),
        ("opus-neon-batch/SPECTRA", "mir-neon-woodwell", ["--id-pattern", "^[^_]+"]),
    ],
)
def test_raw_batches_equal_the_published_sets(folder, name, options):
    raw, published = (
        read(INSTRUMENT / folder, "--average", *options),
        read(SETS / name / "spectra.csv", "--average"),
    )
    assert_close(raw.axis, published.axis)
    common = [sample for sample in raw.ids if sample in published.ids]
    assert len(common) >= len(raw.ids) - 1
    for sample in common:
        assert_close(raw.values[raw.ids.index(sample)], published.values[published.ids.index(sample)], 1e-5)


THOUSANDTHS = np.round(SCAN * 1000).astype(int)
FILES = {
    "opus": make.opus(AXIS, {make.ABSORBANCE: SCAN}),
    "opus padded and scaled": make.opus(AXIS, {make.ABSORBANCE: SCAN}, scale=0.25, padding=3),
    "opus reflectance": make.opus(AXIS, {make.SINGLE_CHANNEL: SCAN, make.REFLECTANCE: 10**-SCAN}),
    "opus kubelka-munk": make.opus(AXIS, {make.KUBELKA_MUNK: (1 - 10**-SCAN) ** 2 / (2 * 10**-SCAN)}),
    "opus compensated first": make.opus(
        AXIS, {make.ABSORBANCE: SCAN, make.ABSORBANCE | make.ORIGINAL: SCAN + 1}
    ),
    "opus compensated last": make.opus(
        AXIS, {make.ABSORBANCE | make.ORIGINAL: SCAN + 1, make.ABSORBANCE: SCAN}
    ),
    "opus with a derivative": make.opus(AXIS, {make.ABSORBANCE: SCAN, make.ABSORBANCE | 1 << 17: SCAN * 0}),
    "opus gzipped": gzip.compress(make.opus(AXIS, {make.ABSORBANCE: SCAN})),
    "spc": make.spc(AXIS, [SCAN]),
    "spc big-endian": make.spc(AXIS, [SCAN], order=">", kind="i4"),
    "spc 16 bits": make.spc(AXIS, [SCAN], kind="i2"),
    "spc listed axis": make.spc(AXIS, [SCAN], axes="listed"),
    "spc own axis": make.spc(AXIS, [SCAN], axes="each"),
    "spc percent": make.spc(AXIS, [100 * 10**-SCAN], y_type=128),
    "spc old": make.old_spc(AXIS, SCAN),
    "spa": make.spa(AXIS, SCAN),
    "spa percent": make.spa(AXIS, 100 * 10**-SCAN, y_code=11),
    "sp": make.perkin_elmer(AXIS, SCAN),
    "sp percent": make.perkin_elmer(AXIS, 100 * 10**-SCAN, "%T"),
    "sp old binary": make.old_perkin_elmer(AXIS, SCAN, "BINARY"),
    "sp old text": make.old_perkin_elmer(AXIS, SCAN, "ASCII"),
    "jcamp": make.jcamp(AXIS, THOUSANDTHS, "DIFDUP"),
    "jcamp with returns": make.jcamp(AXIS, THOUSANDTHS, "PAC").replace(b"\n", b"\r"),
    "jcamp pairs": make.jcamp(AXIS, THOUSANDTHS, "AFFN").split(b"##XYDATA")[0]
    + b"##XYPOINTS=(XY..XY)\n"
    + "".join(f"{x:.4E}, {y}; " for x, y in zip(AXIS, THOUSANDTHS, strict=True)).encode()
    + b"\n##END=",
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_absorbance_whatever_its_extension(tmp_path, name):
    found = read(saved(tmp_path / "soil.csv", FILES[name]), "--to-signal", "absorbance", "--to-axis", "cm-1")
    assert found.ids == ["soil"]
    assert_close(found.axis, AXIS)
    assert_close(found.values[0], SCAN, 6e-4 if "jcamp" in name or "16" in name else 1e-6)


@pytest.mark.parametrize("name", FILES)
def test_a_cut_off_file_is_refused(tmp_path, name):
    path = saved(tmp_path / "soil.0", FILES[name][: len(FILES[name]) * 2 // 3])
    message = refusal(path)
    assert "soil.0" in message and "cut off" in message


@pytest.mark.parametrize("form", ["AFFN", "PAC", "SQZ", "SQZDUP", "DIF", "DIFDUP"])
def test_jcamp_forms_decode_runs_and_signs(tmp_path, form):
    random = np.random.default_rng(3)
    for count in (97, 120, 171):
        steps = np.repeat(random.choice([-510, -5, 0, 0, 7, 555], 60), random.integers(1, 14, 60))
        numbers = np.cumsum(steps)[:count]
        found = read(saved(tmp_path / "a.dx", make.jcamp(AXIS[:count], numbers, form)))
        assert_close(found.values[0], numbers / 1000, 1e-12)
        assert found.notes == ""


def test_jcamp_checks_catch_damage(tmp_path):
    lines = make.jcamp(AXIS, THOUSANDTHS, "DIF").splitlines()
    lines[10] += b"7"
    assert "line 12 fails its check" in refusal(saved(tmp_path / "a.dx", b"\n".join(lines)))
    assert "more points" in refusal(
        saved(tmp_path / "a.dx", make.jcamp(AXIS, THOUSANDTHS, "SQZ", points=100))
    )


def test_a_header_that_claims_too_much_is_refused(tmp_path):
    for contents in (
        make.jcamp(AXIS, THOUSANDTHS, "DIFDUP", points=10**11),
        make.opus(AXIS, {make.ABSORBANCE: SCAN}, points=2**31 - 1),
        FILES["spc"][:4] + b"\xff\xff\xff\x7f" + FILES["spc"][8:],
    ):
        assert "does not hold all" in refusal(saved(tmp_path / "a", contents))


def test_asd_counts_are_divided_by_the_white_reference(tmp_path):
    reflectance, white = np.linspace(0.1, 0.6, 200), np.linspace(100, 30000, 200)
    for contents in (
        make.asd(reflectance * white, white),
        make.asd(reflectance * white, white, 0),
        make.asd(reflectance),
    ):
        assert_close(read(saved(tmp_path / "a.asd", contents)).values[0], reflectance, 1e-12)


def test_the_scans_of_one_file_are_separate_samples(tmp_path):
    found = read(saved(tmp_path / "tray.spc", make.spc(AXIS, VALUES, kind="i4")), "--average")
    assert found.ids == ["tray_1", "tray_2", "tray_3", "tray_4"]
    assert_close(found.values, VALUES)


def test_a_background_is_read_only_on_request(tmp_path):
    path = saved(tmp_path / "background.0", make.opus(AXIS, {make.REFERENCE: SCAN}))
    assert "no finished spectrum, only reference-single-channel; --block" in refusal(path)
    assert "no block 'absorbance'" in refusal(path, "--block", "absorbance")
    assert_close(read(path, "--block", 1).values[0], SCAN)


def opus_folder(folder, names):
    for number, name in enumerate(names):
        saved(folder / name, make.opus(AXIS, {make.ABSORBANCE: SCAN + number}))
    return folder


def test_replicates_are_grouped_by_extension(tmp_path):
    found = read(opus_folder(tmp_path, ["a.0", "a.2", "a.10", "deep/er/b 1.5.001"]), "--average")
    assert found.ids == ["a", "b 1.5"]
    assert_close(found.values, [SCAN + 1, SCAN + 3])
    assert "averaged 4 scans into 2 samples" in found.notes
    assert_close(read(tmp_path).values[:, 0] - SCAN[0], [0, 1, 2, 3])


def test_id_pattern_groups_plate_positions(tmp_path):
    opus_folder(tmp_path, ["x_617_A5.0", "x_617_B5.0", "x_618_C5.0"])
    assert read(tmp_path, "--average", "--id-pattern", "_([0-9]+)_").ids == ["617", "618"]
    assert "finds no id in 'x_618_C5.0'" in read(tmp_path, "--id-pattern", "617", status=3).notes
    assert "no regular expression" in refusal(tmp_path, "--id-pattern", "(", status=2)


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_files_in_a_folder_are_named_and_skipped(tmp_path, threads):
    opus_folder(tmp_path, [f"s{i}.0" for i in range(60)])
    bad = {
        "s7.1": FILES["opus"][:200],
        "empty.0": b"",
        "notes.txt": b"Rescan these.\n",
        "photo": bytes(range(256)),
    }
    for name, contents in (bad | {".DS_Store": b"\0"}).items():
        saved(tmp_path / name, contents)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.0").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe")
    found = read(tmp_path, "--threads", threads, status=3)
    assert found.ids == [f"s{i}" for i in range(60)]
    assert all(name in found.notes for name in bad) and found.notes.count("skipped") == len(bad) + 1


def test_nothing_left_and_missing_paths_are_errors(tmp_path):
    assert "holds no files" in refusal(tmp_path)
    assert "no spectra are left" in refusal(saved(tmp_path / "a", ""), saved(tmp_path / "b", ""))
    assert "absent.0: No such file" in refusal(saved(tmp_path / "c", FILES["opus"]), tmp_path / "absent.0")


def test_a_file_is_read_once_and_the_output_never(tmp_path):
    opus_folder(tmp_path, ["a.0", "b.0"])
    assert read(tmp_path, tmp_path / "a.0").ids == ["a", "b"]
    for _ in range(2):
        loamspec("read", tmp_path, "-o", tmp_path / "all.csv")
    assert len(rows(tmp_path / "all.csv")) == 2
    os.link(tmp_path / "a.0", tmp_path / "c.0")
    assert read(tmp_path, "--ignore", tmp_path / "all.csv").ids == ["a", "b", "c"]
