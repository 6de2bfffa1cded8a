"""What the options of train and predict do, on simulated soils."""

import json

import numpy as np
import pytest
from support import assert_close, column, loamspec, rows, simulated_soils, write_spectra, write_table

METHODS = ["--method local", "--method pls"]


@pytest.mark.parametrize("method", METHODS)
def test_the_truth_is_recovered(soils, method):
    assert np.abs(soils.predictions(f"{method} --steps none") - 40 * soils.new_amounts[:, 0]).max() < 0.3


@pytest.mark.parametrize(
    "options", ["--preset summerauer2021 --k 40,60", "--method pls", "--method local --distance pls"]
)
def test_a_property_does_not_depend_on_the_others(soils, options):
    together = soils.predictions(f"{options} --property carbon_g_kg,clay_pct,skewed")
    assert [row["property"] for row in soils.predict()[:4]] == [
        "carbon_g_kg",
        "clay_pct",
        "skewed",
        "carbon_g_kg",
    ]
    for i, name in enumerate(["carbon_g_kg", "clay_pct", "skewed"]):
        assert_close(together[i::3], soils.predictions(f"{options} --property {name}"), 1e-9)


def test_where_equals_a_shorter_sheet_and_unmatched_ids_are_listed(soils, tmp_path):
    short = write_table(
        tmp_path / "short.csv", soils.header, [row for row in soils.sheet if row[3] != "site2"]
    )
    assert soils.ids[2] in soils.train("--method pls", lab=short).stderr
    assert_close(
        column(soils.predict(), "prediction"), soils.predictions("--method pls --where site!=site2"), 0
    )


def test_replicates_are_averaged_and_libraries_may_have_different_axes(soils, tmp_path):
    options = "--method pls --steps resample:3900:700:40 --components 5"
    expected = soils.predictions(options)
    twice = np.vstack([soils.values[:60] + 0.01, soils.values[:60] - 0.01])
    first = write_spectra(tmp_path / "first.csv", soils.ids[:60] * 2, soils.axis, twice)
    second = write_spectra(
        tmp_path / "second.csv", soils.ids[60:], soils.axis[-3::-1], soils.values[60:, -3::-1]
    )
    sheets = [write_table(tmp_path / f"lab{i}.csv", soils.header, soils.sheet[i : i + 60]) for i in (0, 60)]
    loamspec(
        "train",
        first,
        second,
        "--lab",
        sheets[0],
        "--lab",
        sheets[1],
        "--property",
        "carbon_g_kg",
        *options.split(),
        "-o",
        soils.model,
    )
    assert_close(column(soils.predict(), "prediction"), expected, 1e-9)


@pytest.mark.parametrize("method", ["--method local", "--method pls --components 4"])
@pytest.mark.parametrize(
    "name, forward, back", [("log", np.log, np.exp), ("sqrt", np.sqrt, lambda root: root.clip(0) ** 2)]
)
def test_a_transform_is_undone(soils, tmp_path, method, name, forward, back):
    by_hand = write_table(
        tmp_path / "t.csv", ["sample_id", "t"], [[r[0], forward(r[5])] for r in soils.sheet]
    )
    modelled = soils.predictions(f"{method} --property t --transform none --bounds none", lab=by_hand)
    assert_close(soils.predictions(f"{method} --property skewed --transform {name}"), back(modelled), 1e-9)


def test_bounds_follow_the_unit_and_the_library(soils, tmp_path):
    sheet = [
        [name, 100 * (a[0] - 0.1) / 0.9, a[0] - 0.5] for name, a in zip(soils.ids, soils.amounts, strict=True)
    ]
    lab = write_table(tmp_path / "b.csv", ["sample_id", "sand_pct", "delta"], sheet)
    peak = np.exp(-(((soils.axis - 2900) / 120) ** 2))
    write_spectra(
        soils.new, ["more", "less"], soils.axis, [soils.values[0] + peak, soils.values[0] - 0.9 * peak]
    )
    options = "--method pls --steps none --property sand_pct,delta"
    free = soils.predictions(f"{options} --bounds none", lab=lab)
    assert free[0] > 100 and free[2] < 0 and free[3] < -0.4
    assert list(soils.predictions(options, lab=lab)) == [100, free[1], 0, free[3]]
    assert list(soils.predictions(f"{options} --bounds :50", lab=lab)) == [50, *free[1:]]


@pytest.mark.parametrize("method", ["--preset summerauer2021", "--method local", "--method pls"])
def test_constant_values_are_predicted(soils, method):
    assert set(soils.predictions(f"{method} --property constant")) == {7.5}


@pytest.mark.parametrize("method", ["--preset summerauer2021 --k 50", "--method pls --scale"])
def test_a_constant_band_gives_the_answer_without_it(soils, tmp_path, method):
    expected = soils.predictions(f"{method} --steps none")
    axis = np.append(soils.axis, 580)
    library = write_spectra(tmp_path / "flat.csv", soils.ids, axis, np.c_[soils.values, np.full(120, 1.3)])
    write_spectra(soils.new, soils.new_ids, axis, np.c_[soils.new_values, np.full(15, 1.4)])
    assert_close(soils.predictions(f"{method} --steps none", library=library), expected, 1e-9)


@pytest.mark.parametrize("count", [2, 3, 14])
@pytest.mark.parametrize("method", ["--preset summerauer2021", "--method pls --components 30"])
def test_fewer_samples_than_components(soils, tmp_path, method, count):
    lab = write_table(tmp_path / "few.csv", soils.header, soils.sheet[:count])
    assert f"{count - 1} component" in soils.train(method, lab=lab).stderr
    assert np.isfinite(column(soils.predict(), "prediction")).all()
    one = write_spectra(tmp_path / "one.csv", ["one"], soils.axis, soils.values[:1])
    assert abs(column(soils.predict(scans=one), "prediction")[0] - soils.sheet[0][1]) < 1


def test_the_mean_and_a_flat_spectrum_get_finite_answers(soils):
    write_spectra(
        soils.new,
        ["mean", "flat", "s"],
        soils.axis,
        [soils.values.mean(0), 0 * soils.axis + 1.2, soils.values[0]],
    )
    for options in "--preset summerauer2021", "--method local --steps none --distance cosine":
        assert np.isfinite(soils.predictions(options)).all()


def test_sizes_above_the_library_are_dropped(soils, tmp_path):
    assert "dropped" in soils.train("--method local --k 50,120,121").stderr
    soils.predict("--validation", tmp_path / "v.csv")
    assert [row["k"] for row in rows(tmp_path / "v.csv")] == ["50", "120"]


def test_one_group_cannot_be_validated_but_is_predicted(soils):
    soils.train("--method local --k 20,30 --group constant")
    done = loamspec("predict", soils.model, soils.new)
    assert "one group" in done.stderr and {row["k"] for row in rows(done.stdout)} == {"30"}


def test_a_threshold_takes_the_neighbours_within_it(soils, tmp_path):
    soils.train("--method local --distance euclidean --steps none --threshold 2 --k-limits 20:45")
    found = soils.predict()
    distances = np.linalg.norm(soils.new_values[:, None] - soils.values, axis=2)
    sizes = (distances <= 2).sum(axis=1).clip(20, 45)
    assert list(column(found, "k")) == list(sizes) and len(set(sizes)) > 3
    fixed = soils.predictions(f"--method local --distance euclidean --steps none --k {sizes[0]}")
    assert fixed[0] == float(found[0]["prediction"])


def component_scores(soils, kind, count):
    """Library and new scores of sd 1, from numpy."""
    centred, y = soils.values - soils.values.mean(0), soils.amounts[:, 0] - soils.amounts[:, 0].mean()
    basis = np.linalg.svd(centred, full_matrices=False)[2][:count].T
    if kind == "pls":  # PLS scores span the Krylov space of X'X and X'y.
        basis = (centred.T @ y)[:, None]
        for _ in range(count - 1):
            basis = np.linalg.qr(np.c_[basis, centred.T @ (centred @ basis[:, -1])])[0]
    whiten = np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov((centred @ basis).T)))).T
    return centred @ basis @ whiten, (soils.new_values - soils.values.mean(0)) @ basis @ whiten


@pytest.mark.parametrize("kind", ["pca", "pls"])
def test_component_distances_and_their_chosen_size(soils, tmp_path, kind):
    errors = []
    for count in range(1, 41):
        known, _ = component_scores(soils, kind, count)
        within = np.linalg.norm(known[:, None] - known, axis=2) + np.diag(np.full(120, np.inf))
        errors.append(np.std(soils.amounts[within.argmin(1), 0] - soils.amounts[:, 0]))
    for distance, count in (f"{kind}:4", 4), (kind, np.argmin(errors) + 1):
        soils.train(f"--method local --steps none --distance {distance}")
        soils.predict("--neighbours", tmp_path / "near.csv", "--list-neighbours", 3)
        known, new = component_scores(soils, kind, count)
        expected = np.sort(np.linalg.norm(new[:, None] - known, axis=2))[:, :3]
        assert_close(column(rows(tmp_path / "near.csv"), "dissimilarity"), expected.ravel())


def test_spikes_correct_a_new_region_and_may_have_gaps(soils, tmp_path):
    ids, axis, values, amounts = simulated_soils(30, seed=3)
    write_spectra(soils.new, ids, axis, values + 0.3 * np.exp(-(((axis - 2950) / 100) ** 2)))
    sheet = [[ids[i], 40 * amounts[i, 0], "" if i % 2 else 60 * amounts[i, 2]] for i in range(10)]
    spikes = write_table(tmp_path / "spikes.csv", soils.header[:3], sheet)
    plain = soils.predictions("--method local --steps none --property carbon_g_kg,clay_pct")
    spiked = soils.predict("--spike", spikes)
    assert [row["basis"] for row in spiked[:4]] == ["measured", "measured", "measured", "predicted"]
    before, after = (
        np.abs(p[20::2] - 40 * amounts[10:, 0]).mean() for p in (plain, column(spiked, "prediction"))
    )
    assert after < before / 3


def test_info_tells_the_recipe_and_options_override_a_preset(soils):
    soils.train("--k 30 --preset summerauer2021 --property carbon_g_kg --property clay_pct --group site")
    described = json.loads(loamspec("info", soils.model, "--json").stdout)
    facts = {row["item"]: row["value"] for row in described["model"]}
    assert (facts["k"], facts["distance"], facts["scale"]) == ("30", "moving-correlation:71", "true")
    assert [(p["samples"], p["groups"], p["high_bound"]) for p in described["properties"]] == [
        (120, 6, None),
        (90, 6, 100),
    ]


def test_spikes_as_a_wet_laboratory_sends_them(soils, tmp_path):
    """With one property of two, under another name and in another unit."""
    soils.train("--property carbon_g_kg,clay_pct --method local --k 40")
    carbon = list(zip(soils.new_ids[:5], 40 * soils.new_amounts[:5, 0], strict=True))
    tidy = write_table(tmp_path / "a.csv", ["id", "carbon_g_kg", "clay_pct"], [[*row, ""] for row in carbon])
    sent = write_table(tmp_path / "b.csv", ["id", "C (%)"], [[name, value / 10] for name, value in carbon])
    assert "--rename" in loamspec("predict", soils.model, soils.new, "--spike", sent, status=1).stderr
    renamed = soils.predict("--spike", sent, "--rename", "C (%)=carbon_g_kg")
    assert_close(column(renamed, "prediction"), column(soils.predict("--spike", tidy), "prediction"))


@pytest.mark.parametrize("order", [1, -1])
def test_default_steps_keep_a_library_with_a_shorter_range(soils, tmp_path, order):
    wide = write_spectra(tmp_path / "wide.csv", soils.ids[:60], soils.axis, soils.values[:60])
    short = write_spectra(tmp_path / "short.csv", soils.ids[60:], soils.axis[10:], soils.values[60:, 10:])
    options = ["--lab", soils.lab, "--property", "carbon_g_kg", "--method", "pls", "-o", soils.model]
    loamspec("train", *[wide, short][::order], *options)
    both = column(soils.predict(), "prediction")
    cut = write_spectra(tmp_path / "cut.csv", soils.ids, soils.axis[10:], soils.values[:, 10:])
    assert_close(both, soils.predictions("--method pls --components 1:30", library=cut), 0.02)
    stray = write_spectra(tmp_path / "stray.csv", ["x"], soils.axis[:10], soils.values[:1, :10])
    assert "stray.csv" in loamspec("train", wide, stray, *options, "--signal", "absorbance", status=3).stderr


@pytest.mark.parametrize("method", ["--method pls", "--method local --distance pca --k 10"])
def test_a_library_of_one_group_chooses_components_by_sample(soils, method):
    options = f"{method} --where site=site1"
    assert_close(soils.predictions(f"{options} --group site"), soils.predictions(options), 0)


def test_a_threshold_overrides_the_sizes_of_a_preset(soils):
    soils.train("--preset summerauer2021 --threshold 1e-9 --k-limits 40:60")
    assert {row["k"] for row in soils.predict()} == {"40"}
    assert "150:500" not in loamspec("info", soils.model).stdout


def test_a_switch_of_a_preset_can_be_turned_off(soils):
    preset = "--preset summerauer2021 --k 40"
    unscaled = soils.predictions(f"{preset} --scale=false")
    assert_close(soils.predictions(f"{preset} --scale FALSE"), unscaled, 0)
    assert np.any(soils.predictions(f"{preset} --scale true") != unscaled)


def test_new_scans_need_only_the_range_of_a_leading_crop(tmp_path):
    ids, axis, values, amounts = simulated_soils(40)
    library = write_spectra(tmp_path / "library.csv", ids, axis, values)
    lab = write_table(tmp_path / "lab.csv", ["sample_id", "y"], zip(ids, amounts[:, 0], strict=True))
    kept = (axis >= 800) & (axis <= 3200)
    short = write_spectra(tmp_path / "short.csv", ids, axis[kept], values[:, kept])
    recipe = ["--lab", lab, "--property", "y", "--method", "pls", "--steps", "crop:3200:800"]
    assert "another axis" not in loamspec("train", library, *recipe, "-o", tmp_path / "a.loam").stderr
    loamspec("train", short, *recipe, "--axis", "cm-1", "-o", tmp_path / "b.loam")
    found, wanted = (loamspec("predict", tmp_path / name, short).stdout for name in ("a.loam", "b.loam"))
    assert_close(column(rows(found), "prediction"), column(rows(wanted), "prediction"), 1e-9)


def test_neighbours_in_a_large_library_with_gaps_are_exact(soils, tmp_path):
    ids, axis, values, amounts = simulated_soils(8400, axis=np.arange(4000.0, 599, -200))
    new_ids, _, new_values, _ = simulated_soils(60, seed=2, axis=axis)
    measured = np.arange(len(ids)) % 30 > 0
    sheet = [
        [name, 40 * a[0] if known else "", a[1]]
        for name, a, known in zip(ids, amounts, measured, strict=True)
    ]
    write_table(soils.lab, ["sample_id", "carbon_g_kg", "other"], sheet)
    write_spectra(soils.library, ids, axis, values)
    write_spectra(soils.new, new_ids, axis, new_values)
    recipe = "--property carbon_g_kg,other --method local --k 40 --steps snv --distance euclidean"
    soils.train(f"{recipe} --components 1:3 --axis cm-1 --signal absorbance")
    known, new = ((x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) for x in (values, new_values))
    nearest = np.argsort(np.linalg.norm(new[:, None] - known[measured], axis=2))[:, :40]
    near = tmp_path / "near.csv"
    # Three samples treat only the rows that they read, and sixty the whole library.
    listing = ["--neighbours", near, "--list-neighbours", 40, "--axis", "cm-1"]
    assert soils.predict(*listing) == soils.predict(*listing, "--at-once", 3)
    listed = [row["neighbour_id"] for row in rows(near) if row["property"] == "carbon_g_kg"]
    assert listed == np.array(ids)[measured][nearest].ravel().tolist()
