import numpy as np
import pytest
from support import assert_close, column, loamspec, rows, simulated_soils, write_spectra, write_table

COUNT = 96
COMMON = [
    "--property",
    "y",
    "--signal",
    "absorbance",
    "--steps",
    "crop:900:3100,savgol:1:2:5,msc",
    "--digits",
    17,
]
LOCAL = ["--method", "local", "--k", "12:40:4", "--components", "2:4"]
PLS = ["--method", "pls", "--components", 4]


class Study:
    """Simulated soils from 24 sites: half in two regions, and half outside."""

    def __init__(self, folder):
        self.folder = folder
        self.ids, self.axis, self.values, amounts = simulated_soils(COUNT)
        self.y = 10 * amounts[:, 0] ** 2 + np.random.default_rng(1).exponential(0.3, COUNT)
        self.site = np.arange(COUNT) // 4
        self.region = np.array(["east", "", "west", ""])[self.site % 4]
        cells = zip(
            self.ids, self.y, self.site, self.region, np.where(self.site % 2, self.y, np.nan), strict=True
        )
        self.lab = write_table(folder / "lab.csv", ["sample_id", "y", "site", "region", "gappy"], cells)
        self.inputs = [self.spectra("all", np.arange(COUNT)), "--lab", self.lab, *COMMON]

    def spectra(self, name, chosen):
        return write_spectra(
            self.folder / f"{name}.csv", np.array(self.ids)[chosen], self.axis, self.values[chosen]
        )

    def validate(self, *options):
        done = loamspec("validate", *self.inputs, *options, "--predictions", self.folder / "held.csv")
        return rows(done.stdout), rows(self.folder / "held.csv")

    def by_hand(self, training, tested, options, predict_options=()):
        model = self.folder / "m.loam"
        loamspec(
            "train", self.spectra("training", training), "--lab", self.lab, *COMMON, *options, "-o", model
        )
        done = loamspec("predict", model, self.spectra("tested", tested), "--digits", 17, *predict_options)
        return {row["sample_id"]: row for row in rows(done.stdout)}

    def among(self, table_rows):
        return np.isin(self.ids, [row["sample_id"] for row in table_rows])


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def where(table_rows, **cells):
    return [row for row in table_rows if all(row[name] == str(value) for name, value in cells.items())]


def assert_same_predictions(held, expected):
    assert held and all(row["prediction"] == expected[row["sample_id"]]["prediction"] for row in held)


def assert_figures(figures, measured, predicted, prefix=""):
    error = predicted - measured
    rmse = np.sqrt(np.mean(error**2))
    covariance = np.cov(measured, predicted, ddof=0)
    expected = {
        "rmse": rmse,
        "bias": error.mean(),
        "mae": np.abs(error).mean(),
        "r2": 1 - rmse**2 / measured.var(),
        "concordance": 2 * covariance[0, 1] / (np.trace(covariance) + error.mean() ** 2),
        "rpiq": np.ptp(np.quantile(measured, [0.25, 0.75])) / rmse,
    }
    assert_close([float(figures[prefix + name]) for name in expected], list(expected.values()), 1e-10)


@pytest.mark.parametrize("method", [LOCAL, PLS, [*LOCAL, "--transform", "log", "--scale-on", "all"]])
def test_a_fold_is_what_train_and_predict_give_without_it(study, method):
    options = [*method, "--group", "site"]
    figures, held = study.validate(*options, "--folds", 2, "--by-group", study.folder / "sites.csv")
    assert len(held) == COUNT and len({(row["group"], row["fold"]) for row in held}) == 24
    for fold in (where(held, fold=1), where(held, fold=2)):
        assert_same_predictions(fold, study.by_hand(~study.among(fold), study.among(fold), options))
    assert_close(column(held, "measured"), [study.y[study.ids.index(row["sample_id"])] for row in held])
    assert_figures(figures[0], column(held, "measured"), column(held, "prediction"))
    site = where(held, group=5)
    assert_figures(
        where(rows(study.folder / "sites.csv"), group=5)[0],
        column(site, "measured"),
        column(site, "prediction"),
    )


def test_giving_up_on_sizes_early_keeps_the_winner_of_each_property(study):
    study.by_hand(study.site < 12, study.site >= 12, [*LOCAL, "--property", "site", "--k", "8:40:2"])
    files = [study.folder / "m.loam", study.folder / "tested.csv"]
    full, quick = loamspec("predict", *files), loamspec("predict", *files, "--best-k-only")
    assert_close(column(rows(quick.stdout), "k"), column(rows(full.stdout), "k"), 0)
    for name in ("prediction", "nearest_prediction"):
        assert_close(column(rows(quick.stdout), name), column(rows(full.stdout), name))
    assert len(quick.stderr.split()) < len(full.stderr.split())


def test_replicates_are_held_out_together(study):
    once = study.validate(*PLS)[1]
    study.inputs[0] = study.spectra("twice", np.tile(np.arange(COUNT), 2))
    assert study.validate(*PLS)[1] == once and len({row["fold"] for row in once}) == 10


def test_given_folds_and_fold_zero(study):
    folds = write_table(
        study.folder / "folds.csv", ["sample_id", "fold"], zip(study.ids, study.site % 3.0, strict=True)
    )
    _, held = study.validate(*PLS, "--folds", folds)
    assert np.array_equal(study.among(held), study.site % 3 > 0)
    assert_same_predictions(
        where(held, fold=2.0), study.by_hand(study.site % 3 != 2, study.site % 3 == 2, PLS)
    )
    assert (
        study.validate(*PLS, "--lab", folds, "--folds", "fold")[0]
        == study.validate(*PLS, "--folds", folds)[0]
    )


def test_leaving_out_each_group(study):
    _, held = study.validate(*PLS, "--group", "site", "--folds", "each")
    assert len(held) == COUNT and all(row["fold"] == row["group"] for row in held)
    assert study.validate(*PLS, "--group", "site", "--folds", "site")[1] == held


def test_a_group_that_given_folds_split_never_leaks(study):
    fold = np.where(np.arange(COUNT) % 8 == 0, 1, 0)
    folds = write_table(study.folder / "folds.csv", ["sample_id", "fold"], zip(study.ids, fold, strict=True))
    _, held = study.validate(*PLS, "--folds", folds, "--group", "site")
    assert_same_predictions(held, study.by_hand(study.site % 2 == 1, fold == 1, PLS))


def test_a_test_set_by_file_or_by_condition(study):
    east = study.region == "east"
    expected = study.by_hand(~east, east, PLS)
    for options in (["--test-where", "region=east"], ["--test", study.spectra("east", east), "--by", "site"]):
        figures, held = study.validate(*PLS, *options)
        assert_same_predictions(held, expected)
        assert figures[0]["n"] == "24"


def test_each_property_is_scored_where_it_has_values(study):
    figures, held = study.validate(*PLS, "--property", "gappy", "--folds", 3)
    assert [(row["property"], row["n"]) for row in figures] == [("y", "96"), ("gappy", "48")]
    assert len(held) == 96 + 48


def test_intervals_get_coverage_and_width(study):
    bayes = ["--method", "bayes", "--steps", "resample:3000:1000:400", "--test-where", "region=east"]
    (figures,), held = study.validate(*bayes)
    measured, lower, upper = (column(held, name) for name in ("measured", "lower", "upper"))
    assert_close(float(figures["coverage"]), np.mean((lower <= measured) & (measured <= upper)))
    assert_close(float(figures["width"]), np.mean(upper - lower))


@pytest.mark.parametrize("method", [LOCAL, PLS])
def test_the_three_strategies(study, method):
    figures, held = study.validate(*method, "--regions", "region", "--spikes", 3)
    assert [(row["strategy"], row["spikes"]) for row in where(figures, region="west")] == list(
        zip("12333", "00123", strict=True)
    )
    west = study.region == "west"
    chosen = loamspec("select", study.spectra("west", west), "--n", 3, *COMMON[4:6])
    spikes = study.among(rows(chosen.stdout))
    scored = west & ~spikes
    assert np.array_equal(study.among(where(held, region="west")), scored)

    assert_same_predictions(
        where(held, region="west", strategy=1), study.by_hand(study.region == "", scored, method)
    )
    assert_same_predictions(where(held, region="west", strategy=2), study.by_hand(~west, scored, method))
    spiked = where(held, region="west", spikes=3)
    if method == LOCAL:
        sheet = write_table(
            study.folder / "spikes.csv",
            ["sample_id", "y"],
            [(study.ids[i], study.y[i]) for i in np.flatnonzero(spikes)],
        )
        expected = study.by_hand(~west, west, method, ["--spike", sheet])
        nearest = [column(spiked, name) for name in ("nearest_value", "nearest_prediction")]
        assert_figures(where(figures, region="west", spikes=3)[0], *nearest, "nn_")
    else:
        expected = study.by_hand(~scored, scored, method)
    assert_close(
        column(spiked, "prediction"), [float(expected[row["sample_id"]]["prediction"]) for row in spiked]
    )
    pooled = where(held, spikes=2)
    assert_figures(
        where(figures, region="(all)", spikes=2)[0], column(pooled, "measured"), column(pooled, "prediction")
    )


def test_regions_with_the_default_method_and_steps(study):
    study.inputs = study.inputs[:7]
    assert len(study.validate("--regions", "region", "--spikes", 1)[0]) == 3 * 3


def test_the_outside_library_can_be_named_or_absent(study):
    options = [*PLS, "--regions", "region", "--spikes", 0, "--where", "region!="]
    assert {row["strategy"] for row in study.validate(*options)[0]} == {"2"}
    figures, _ = study.validate(*options, "--outside", "east")
    assert [(row["region"], row["strategy"]) for row in figures] == [("west", "1"), ("west", "2")]


def test_too_few_of_anything_says_how_many_are_needed(study):
    for options, status, words in [
        (["--folds", 30, "--group", "site"], 1, "30 folds need at least 30 groups, but there are 24"),
        (["--group", "site", "--where", "site=1"], 1, "at least 2 groups"),
        (["--folds", "region", "--where", "region=east"], 1, "at least 2 folds"),
        (["--regions", "site"], 1, "has 4 samples with every property, and needs 22"),
        (["--regions", "region", "--where", "region=east"], 1, "at least 2 regions"),
        (["--regions", "region", "--outside", "eats"], 1, "did you mean 'east'"),
        (["--test-where", "region=north"], 1, "no sample with a value has region=north"),
        (["--test", study.inputs[0]], 1, "also a test sample"),
        (["--folds", "sites"], 1, "did you mean 'site'"),
        (["--folds", 1], 2, "from 2 to 1000"),
        (["--folds", 3, "--regions", "region"], 2, "either --folds or --regions"),
        (["--spikes", 3], 2, "--regions"),
    ]:
        assert words in loamspec("validate", *study.inputs, *PLS, *options, status=status).stderr


def test_a_test_condition_reads_like_where(study):
    expected = study.validate(*PLS, "--test-where", "site=3")[1]
    assert study.validate(*PLS, "--test-where", "site = 3.0")[1] == expected
    others = study.validate(*PLS, "--test-where", "region!=east")[1]
    assert np.array_equal(study.among(others), study.region != "east")
    both = ["--where", "region=east", "--where", "region=west"]
    assert "all must hold" in loamspec("validate", *study.inputs, *both, status=1).stderr


def test_a_group_that_regions_split_never_leaks(study):
    region = np.where(np.arange(COUNT) % 8 < 2, "a", "")
    sheet = write_table(
        study.folder / "areas.csv", ["sample_id", "area"], zip(study.ids, region, strict=True)
    )
    options = [*PLS, "--group", "site"]
    _, held = study.validate(*options, "--lab", sheet, "--regions", "area", "--spikes", 0)
    expected = study.by_hand(study.site % 2 == 1, region == "a", options)
    assert {row["strategy"] for row in held} == {"1", "2"}
    assert_same_predictions(held, expected)


def test_a_test_sample_with_a_rounded_value_is_not_trained_on(study):
    east = study.region == "east"
    cells = zip(np.array(study.ids)[east], study.y[east].round(1), strict=True)
    rounded = write_table(study.folder / "rounded.csv", ["sample_id", "y"], cells)
    _, held = study.validate(*PLS, "--test", study.spectra("east", east), "--test-lab", rounded)
    assert_same_predictions(held, study.by_hand(~east, east, PLS))
    others = write_spectra(
        study.folder / "others.csv", np.array(study.ids)[east], study.axis, study.values[:24]
    )
    assert (
        "other soils"
        in loamspec("validate", *study.inputs, *PLS, "--test", others, "--test-lab", rounded).stderr
    )


def test_a_note_that_lists_samples_is_shown_once(study):
    notes = loamspec("validate", *study.inputs, *PLS, "--folds", 12).stderr
    assert notes.count("to be read with caution") == 1


def test_a_sample_of_the_held_out_is_predicted_from_whole_folds(study):
    options = [*PLS, "--folds", 4, "--property", "y,gappy"]
    _, whole = study.validate(*options)
    figures, held = study.validate(*options, "--held-out", 30)
    assert [row["n"] for row in figures] == ["30", "30"]
    assert all(row in whole for row in held)
    assert {row["fold"] for row in where(held, property="y")} == {"1", "2"}
    grouped = study.validate(*options, "--held-out", 30, "--group", "site")[1]
    assert {row["fold"] for row in where(grouped, property="y")} == set("1234")
    assert study.validate(*options, "--held-out", 30)[1] == held
    other_seed = study.validate(*options, "--held-out", 30, "--seed", 2)[1]
    assert {row["sample_id"] for row in other_seed} != {row["sample_id"] for row in held}
    assert [row["n"] for row in study.validate(*options, "--held-out", 60)[0]] == ["60", "48"]
    for wrong in (0, "some"):
        assert "or 'all'" in loamspec("validate", *study.inputs, "--held-out", wrong, status=2).stderr


def test_each_region_has_its_own_sample(study):
    options = [*PLS, "--regions", "region", "--spikes", 2]
    figures, held = study.validate(*options, "--held-out", 5)
    assert {(row["region"], row["n"]) for row in figures} == {("east", "5"), ("west", "5"), ("(all)", "10")}
    _, whole = study.validate(*options)
    assert all(row in whole for row in held)


def test_only_a_large_library_is_sampled_by_default(tmp_path):
    ids, axis, values, amounts = simulated_soils(5010, axis=np.arange(4000.0, 599, -200))
    sheet = [[name, amounts[i, 0], "" if i % 100 else i, "ab"[i % 2]] for i, name in enumerate(ids)]
    lab = write_table(tmp_path / "lab.csv", ["sample_id", "common", "rare", "region"], sheet)
    words = ["validate", write_spectra(tmp_path / "all.csv", ids, axis, values.round(4)), "--lab", lab, *PLS]
    words += ["--signal", "absorbance", "--steps", "snv", "--property"]

    def counts(*options):
        done = loamspec(*words, *options)
        return [int(row["n"]) for row in rows(done.stdout)], "of the 5010 held-out samples" in done.stderr

    assert counts("common,rare", "--folds", 2) == ([5000, 51], True)
    assert counts("common", "--folds", 2, "--held-out", "all") == ([5010], False)
    assert counts("common", "--regions", "region", "--spikes", 0) == ([250, 250, 500], True)
