"""--method bayes, compare, draws and the built-in models, on simulated soils and the shipped example."""

import numpy as np
import pytest
from peat import ABSORBANCE, LAB, LIBRARY, info, predict, where
from support import ROOT, assert_close, column, loamspec, rows, simulated_soils, write_spectra, write_table

COUNT = 40


def write_soils(folder, count=COUNT, seed=1, change=None):
    """Two percentages that sum to less than 100."""
    ids, axis, values, amounts = simulated_soils(count, seed)
    contents = 10 + 30 * amounts[:, :2] + np.random.default_rng(seed).normal(0, 1, (count, 2))
    contents = contents.astype(object)
    for (row, part), value in (change or {}).items():
        contents[row, part] = value
    lab = write_table(
        folder / f"lab{seed}.csv", ["sample_id", "a_pct", "b_pct"], zip(ids, *contents.T, strict=True)
    )
    return write_spectra(folder / f"spectra{seed}.csv", ids, axis, values), lab


def train(folder, *options, name="model", status=0, **soils):
    spectra, lab = write_soils(folder, **soils)
    chosen = () if "--property" in options else ("--property", "a_pct")
    usual = "--method", "bayes", "--steps", "bin:250", *chosen, *ABSORBANCE
    done = loamspec(
        "train", spectra, "--lab", lab, *usual, *options, "-o", folder / f"{name}.loam", status=status
    )
    return folder / f"{name}.loam", done.stderr


@pytest.mark.parametrize(
    "options", ["--family gaussian", "--family beta", "--prior normal:1 --transform log"]
)
def test_intervals_hold_new_values(tmp_path, options):
    model, summary = train(tmp_path, *options.split())
    assert all(word in summary for word in ("rhat_max", "ess_bulk_min", "ess_tail_min", "divergences"))
    spectra, lab = write_soils(tmp_path, 200, seed=2)
    truth, table = column(rows(lab), "a_pct"), predict(model, spectra)
    assert np.sqrt(np.mean((column(table, "prediction") - truth) ** 2)) < 2
    assert 0.8 < np.mean((column(table, "lower") < truth) & (truth < column(table, "upper"))) < 0.99
    narrow = predict(model, spectra, "--level", 0.5)
    assert np.all(column(narrow, "lower") > column(table, "lower"))


def test_results_depend_on_neither_threads_nor_batch(tmp_path):
    one, two = (train(tmp_path, "--family", "beta", "--threads", n, name=f"m{n}")[0] for n in (1, 3))
    assert loamspec("draws", one, "--digits", 17).stdout == loamspec("draws", two, "--digits", 17).stdout
    ids, axis, values, _ = simulated_soils(30, seed=3)
    together = predict(one, write_spectra(tmp_path / "all.csv", ids, axis, values), "--digits", 17)
    alone = write_spectra(tmp_path / "one.csv", ids[17:18], axis, values[17:18])
    assert predict(one, alone, "--digits", 17, "--threads", 1) == together[17:18]


def test_draws_are_those_that_info_summarises(tmp_path):
    model, _ = train(tmp_path)
    draws, facts = rows(loamspec("draws", model).stdout), info(model)
    assert list(draws[0])[:4] == [".chain", ".iteration", ".draw", "b_600"]
    assert list(draws[-1].values())[:3] == ["4", "1000", "4000"]
    for row in facts["coefficients"]:
        assert_close(
            np.quantile(column(draws, f"b_{row['band']}"), [0.05, 0.5, 0.95]),
            [row["lower"], row["median"], row["upper"]],
        )
    assert 0.6 < column(draws, "sigma").mean() < 1.6
    assert_close(column(draws, "intercept").mean(), column(rows(tmp_path / "lab1.csv"), "a_pct").mean(), 1e-3)


def test_dirichlet_parts_sum_to_the_whole_in_every_draw(tmp_path):
    options = "--property", "a_pct,b_pct", "--family", "dirichlet"
    model, notes = train(tmp_path, *options, change={(3, 0): 95, (5, 1): ""})
    assert "sum to 100 or more: s1_003\n" in notes and "1 sample with a gap" in notes
    assert [row["samples"] for row in info(model)["sampling"]] == [COUNT - 2] * 2
    ids, axis, values, _ = simulated_soils(2, seed=2)
    values[1] += 5 * np.exp(-(((axis - 2900) / 120) ** 2))
    new = write_spectra(tmp_path / "new.csv", ids, axis, values)
    draws, table = rows(loamspec("draws", model, new, "--digits", 17).stdout), predict(model, new)
    for sample in ids:
        parts = np.array([column(draws, f"{name}[{sample}]") for name in ("a_pct", "b_pct", "remainder")])
        assert parts.min() >= 0 and np.abs(parts.sum(0) - 100).max() < 1e-12
        assert_close(np.median(parts[:2], 1), column(where(table, sample_id=sample), "prediction"))
    assert "2850 (+" in table[2]["important_outside"] and float(table[2]["farthest_outside_sd"]) > 5


def test_compare_puts_models_on_one_scale(tmp_path):
    runs = {
        "bounded": (),
        "free": ("--bounds", "none"),
        "root": ("--transform", "sqrt"),
        "beta": ("--family", "beta"),
        "blind": ("--steps", "crop:3400:4000,bin:250"),
    }
    models = [train(tmp_path, *options, name=name)[0] for name, options in runs.items()]
    fewer, _ = train(tmp_path, name="fewer", count=30)
    done = loamspec("compare", *models, fewer, "--pointwise", tmp_path / "each.csv")
    table = rows(done.stdout)
    assert ",".join(table[0]).startswith(
        "model,property,elpd,se,delta_elpd,delta_se,ess_bulk_min,rhat_max,divergences"
    )
    delta = column(table, "delta_elpd")
    assert abs(delta[0] - delta[1]) < 1e-6 and delta[:4].min() > -15 and delta[4] < -50
    assert delta[5] == 0 and "not compared" in done.stderr
    blind, best = (
        column(where(rows(tmp_path / "each.csv"), model=table[4][name]), "elpd") for name in ("model", "best")
    )
    assert_close(
        [delta[4], float(table[4]["delta_se"])],
        [sum(blind - best), np.std(blind - best, ddof=1) * COUNT**0.5],
    )
    assert "--method line" in loamspec("compare", "builtin:hodgkins2018", status=1).stderr


def test_an_outlier_is_refitted_unless_that_is_turned_off(tmp_path):
    exact, rough = (
        info(train(tmp_path, *more, change={(0, 0): 90})[0])["validation"][0]
        for more in ((), ("--no-refit",))
    )
    assert exact["refits"] == exact["k_over_0.7"] > 0 and rough["refits"] == 0
    assert exact["elpd"] < rough["elpd"] - 5


def write_sites(folder, sizes):
    """Sites whose samples share their spectrum's pattern and their value, which nothing else predicts."""
    random, axis = np.random.default_rng(4), np.arange(4000.0, 599, -100)
    sites = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = 1 + random.normal(0, 0.1, (len(sizes), len(axis)))[sites]
    values += random.normal(0, 0.002, values.shape)
    contents = random.uniform(10, 40, len(sizes))[sites] + random.normal(0, 0.3, len(sites))
    table = [[f"s{i}", f"site{sites[i]}", "all", contents[i], *values[i]] for i in range(len(sites))]
    path = write_table(folder / "sites.csv", ["sample_id", "site", "country", "a_pct", *axis], table)
    return path, sites, values, contents


@pytest.mark.parametrize("sizes", [[4] * 10, [40, 17, *[5] * 12]])
def test_a_group_is_left_out_whole(tmp_path, sizes):
    library, *_ = write_sites(tmp_path, sizes)
    quick = "--method bayes --steps none --prior normal:0.5 --draws 200 --keep-unconverged --property a_pct"
    found = {}
    for group in ("", "site", "country"):
        options = *quick.split(), *ABSORBANCE, *(("--group", group) if group else ())
        done = loamspec("train", library, *options, "-o", tmp_path / f"by_{group}.loam")
        assert ("one at a time" in done.stderr) == (group == "country")
        (found[group],) = info(tmp_path / f"by_{group}.loam")["validation"]
    assert found[""]["loo_rmse"] < 1 and found["site"]["loo_rmse"] > 5
    assert found["site"]["left_out_by"] == "site" and found["country"] == found[""]
    assert "not compared" in loamspec("compare", tmp_path / "by_.loam", tmp_path / "by_site.loam").stderr


def test_importance_sampling_leaves_out_groups_of_any_size(tmp_path):
    """With one predictor and a wide prior, the means are those of least squares without the group."""
    ids, axis, values, amounts = simulated_soils(300)
    sites = np.minimum(np.arange(300) % 40, 37)
    content = 10 + 30 * amounts[:, 2] + np.random.default_rng(1).normal(0, 2, 300)
    x = values[:, axis == 1040][:, 0]
    table = zip(ids, sites, content, x, np.ones(300), strict=True)
    library = write_table(tmp_path / "sites.csv", ["sample_id", "site", "a_pct", 1040, 1000], table)
    expected = np.empty(300)
    for site in set(sites):
        held = sites == site
        expected[held] = np.polyval(np.polyfit(x[~held], content[~held], 1), x[held])
    usual = library, "--property", "a_pct", "--group", "site", "--steps", "none", *ABSORBANCE
    model = tmp_path / "model.loam"
    loamspec("train", *usual, "--method", "line", "-o", model)
    assert_close(info(model)["validation"][0]["loo_rmse"], np.sqrt(np.mean((expected - content) ** 2)))
    loamspec("train", *usual, "--method", "bayes", "--prior", "normal:100", "--no-refit", "-o", model)
    loamspec("compare", model, "--pointwise", tmp_path / "each.csv")
    assert np.abs(column(rows(tmp_path / "each.csv"), "loo_mean") - expected).max() < 0.06


def test_chains_that_nearly_agree_are_run_on(tmp_path):
    model, notes = train(tmp_path, "--draws", 301, "--thin", 1)
    assert "sampling on" in notes and info(model)["validation"][0]["converged"] == "yes"


def test_too_many_samples_are_refused(tmp_path):
    table = ([i, i % 7, 0.5 + i % 5, 0.7] for i in range(20001))
    library = write_table(tmp_path / "many.csv", ["sample_id", "a_pct", 1040, 1000], table)
    options = "--property", "a_pct", "--method", "bayes", *ABSORBANCE, "-o", tmp_path / "model.loam"
    assert "at most 20000 samples" in loamspec("train", library, *options, status=1).stderr


def test_unconverged_chains_do_not_quietly_become_a_model(tmp_path):
    model, message = train(tmp_path, "--draws", 20, status=1)
    assert "have not converged" in message and not model.exists()
    train(tmp_path, "--draws", 20, "--keep-unconverged")
    assert "not converged" in predict(model, tmp_path / "spectra1.csv")[0]["reason"]


@pytest.mark.parametrize(
    ("options", "soils", "status", "words"),
    [
        ("--family beta", {"change": {(7, 0): 0}}, 1, "s1_007 (0)"),
        ("--family beta", {"change": {(7, 0): 100}}, 1, "s1_007 (100)"),
        ("--family beta --bounds none", {}, 1, "--bounds 0:100"),
        ("--family beta --transform log", {}, 2, "--family gaussian"),
        ("--family dirichlet", {}, 2, "--family beta"),
        (
            "--family dirichlet --property a_pct,b_pct",
            {"change": {(r, p): 40 + r / 2 if p else 59.9 - r / 2 for r in range(COUNT) for p in (0, 1)}},
            1,
            "leave one out",
        ),
        ("--prior horseshoe:50", {}, 1, "the steps leave 14"),
        ("--prior normal:-1", {}, 2, "normal:SD"),
        ("--level 90", {}, 2, "--level"),
        ("", {"count": 3}, 1, "at least 4 samples"),
        ("", {"change": {(row, 0): 5 for row in range(COUNT)}}, 1, "same value"),
        ("--steps resample:600:4000:0.5", {}, 1, "bin:WIDTH"),
    ],
)
def test_what_cannot_be_fitted_is_named(tmp_path, options, soils, status, words):
    assert words in train(tmp_path, *options.split(), status=status, **soils)[1]


def test_a_constant_band_and_more_bands_than_samples(tmp_path):
    model, notes = train(tmp_path, "--steps", "rubberband,bin:100", "--no-refit", count=20)
    assert "constant bands are left out: 4000\n" in notes
    facts = info(model)
    assert len(facts["coefficients"]) == 34 and facts["validation"][0]["loo_rmse"] < 2.5


@pytest.mark.parametrize("options", ["carbon_pct", "nitrogen_g_kg --family beta --bounds 0:1000"])
def test_chains_agree_on_collinear_bands_and_tiny_shares(tmp_path, options):
    soils = ROOT / "examples" / "nirsoil"
    quick = "--method bayes --steps snv,bin:40 --thin 1 --draws 500 --no-refit --keep-unconverged"
    words = f"{quick} --axis nm --signal absorbance --property {options}".split()
    loamspec("train", soils / "library.csv.gz", "--lab", soils / "lab.csv", *words, "-o", tmp_path / "m.loam")
    assert info(tmp_path / "m.loam")["validation"][0]["rhat_max"] < 1.2


@pytest.mark.parametrize("name", ["peat", "hodgkins2018"])
def test_every_built_in_result_names_its_training_data(name):
    table = predict(f"builtin:{name}", LIBRARY)
    assert [row["property"] for row in table] == ["holocellulose", "klason_lignin"] * 58
    assert all("plants and paper, not on peat" in row["remark"] for row in table)
    assert column(table, "lower").min() >= 0 and column(table, "upper").max() <= 100
    assert "plants and paper" in loamspec("info", f"builtin:{name}").stdout
    assert "plants and paper" in loamspec("compare", "builtin:peat").stdout
    assert "builtin:peat" in loamspec("info", "builtin:moss", status=2).stderr


@pytest.mark.parametrize("content", ["holocellulose", "klason_lignin"])
def test_the_built_in_models_are_not_stale(tmp_path, content):
    """If this fails, run examples/peat/rebuild.py."""
    inputs = LIBRARY, "--lab", LAB, "--property", content, "-o", tmp_path / "fresh.loam"
    kept = "--where", f"exclude_{content}=0"
    quick = "--preset", "teickner2022", "--thin", 1, "--draws", 500, "--no-refit", "--keep-unconverged"
    for name, options, tolerance in (
        ("hodgkins2018", ("--method", "line", "--bounds", "0:100", *kept), 1e-9),
        ("peat", quick + (kept if content == "klason_lignin" else ()), 1.5),
    ):
        loamspec("train", *inputs, *options)
        fresh, built_in = (
            predict(tmp_path / "fresh.loam", LIBRARY),
            where(predict(f"builtin:{name}", LIBRARY), property=content),
        )
        assert [row["sample_id"] for row in fresh] == [row["sample_id"] for row in built_in]
        for estimate in ("prediction", "lower", "upper"):
            assert np.abs(column(fresh, estimate) - column(built_in, estimate)).max() < tolerance
    assert not column(built_in, "predictors_outside").any()
