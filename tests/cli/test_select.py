import numpy as np
import pytest
from support import SETS, SHARED, loamspec, needs_shared, rows, simulated_soils, write_spectra, write_table


def chosen(*arguments, purpose="calibration"):
    table = rows(loamspec("select", *arguments).stdout)
    return [int(row["sample_id"]) for row in table if row["purpose"] == purpose]


def spectra_file(folder, values):
    return write_spectra(folder / "s.csv", range(len(values)), 3000 + 10 * np.arange(values.shape[1]), values)


def group_sheet(folder, groups):
    return [
        "--lab",
        write_table(folder / "g.csv", ["sample_id", "site"], enumerate(groups)),
        "--group",
        "site",
    ]


def distances(values, name):
    centred = values - values.mean(axis=0)
    if name == "pca:3":
        centred = np.linalg.svd(centred, full_matrices=False)[0][:, :3]
    if name == "correlation":
        return 1 - np.corrcoef(centred / centred.std(axis=0))
    if name == "cosine":
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    squares = (centred**2).sum(axis=1)
    return squares[:, None] + squares - 2 * centred @ centred.T


def plain_farthest(between, wanted, groups, set_count=1, analysed=()):
    sets, free = [[] for _ in range(set_count)], np.ones(len(between), bool)
    free[list(analysed)] = False
    while any(len(one) < wanted for one in sets):
        for number, one in enumerate(sets):
            known = one + (list(analysed) if number == 0 else [])
            if len(one) >= wanted:
                continue
            if known:
                picks = [np.where(free, between[known].min(axis=0), -1).argmax()]
            else:
                allowed = np.triu(free[:, None] & free & (groups[:, None] != groups))
                picks = np.unravel_index(np.where(allowed, between, -1).argmax(), between.shape)
            for pick in picks:
                free[pick] = False
                one += [pick, *np.flatnonzero(free & (groups == groups[pick]))]
                free[one] = False
    return sets


@needs_shared
def test_the_reference_kennard_stone():
    spectra = SETS / "mir-neon-woodwell" / "spectra.csv"
    done = loamspec(
        "select", spectra, "--n", 20, "--method", "kennard-stone", "--steps", "resample:4000:600:16,snv"
    )
    ours = [row["sample_id"] for row in rows(done.stdout)]
    expected = [row["sample_id"] for row in rows(SHARED / "expected" / "local" / "kennard_stone.csv")]
    assert set(ours[:2]) == set(expected[:2]) and ours[2:] == expected[2:]


@pytest.mark.parametrize("distance", ["euclidean", "pca:3", "cosine", "correlation"])
def test_kennard_stone_is_exact_beyond_its_shortlist(tmp_path, distance):
    values = np.random.default_rng(1).normal(size=(1100, 6)) * [3, 2, 2, 1, 1, 1]
    ours = chosen(
        spectra_file(tmp_path, values), "--n", 300, "--method", "kennard-stone", "--distance", distance
    )
    assert ours == plain_farthest(distances(values, distance), 300, np.arange(1100))[0]


@pytest.mark.parametrize("seed", range(4))
def test_duplex_with_groups_and_analysed_samples(tmp_path, seed):
    random = np.random.default_rng(seed)
    values, groups = random.normal(size=(400, 5)), random.integers(150, size=400)
    analysed = random.permutation(400)[: 9 * (seed % 2)]
    options = [
        spectra_file(tmp_path, values),
        "--n",
        90,
        "--method",
        "duplex",
        *group_sheet(tmp_path, groups),
    ]
    if len(analysed):
        options += ["--analysed", write_table(tmp_path / "done.csv", ["sample_id"], analysed[:, None])]
    expected = plain_farthest(distances(values, "euclidean"), 90, groups, 2, analysed)
    assert [chosen(*options), chosen(*options, purpose="validation")] == expected


@pytest.mark.parametrize("method", ["k-means", "kennard-stone", "duplex"])
@pytest.mark.parametrize("spread", [0, 1])
def test_every_sample_can_be_chosen_even_if_all_are_equal(tmp_path, method, spread):
    path = spectra_file(tmp_path, 1 + spread * np.random.default_rng(1).normal(size=(10, 4)))
    done = loamspec("select", path, "--method", method, "--n", 5 if method == "duplex" else 10)
    assert sorted(int(row["sample_id"]) for row in rows(done.stdout)) == list(range(10))
    assert len(chosen(path, "--method", method, "--n", 1)) == 1


def test_k_means_takes_the_middle_of_each_cluster_that_is_not_analysed(tmp_path):
    random = np.random.default_rng(1)
    cluster = np.repeat(range(4), [40, 30, 20, 10])
    values = 5 * np.eye(4, 6)[cluster] + random.normal(0, 0.05, (100, 6))
    middles = []
    for members in (np.flatnonzero(cluster == c) for c in range(4)):
        middles.append(
            members[np.linalg.norm(values[members] - values[members].mean(axis=0), axis=1).argmin()]
        )
    path = spectra_file(tmp_path, values)
    assert chosen(path, "--n", 4, "--distance", "euclidean") == middles
    assert list(cluster[chosen(path, "--n", 4)]) == [0, 1, 2, 3]
    lab = write_table(tmp_path / "lab.csv", ["sample_id", "carbon"], [(3, 1.5), (45, ""), (75, 2)])
    assert list(cluster[chosen(path, "--n", 2, "--lab", lab, "--property", "carbon")]) == [1, 3]
    assert list(cluster[chosen(path, "--n", 1, "--analysed", lab)]) == [3]


def test_a_random_test_set_is_apart_whole_and_repeatable(tmp_path):
    options = [spectra_file(tmp_path, simulated_soils(90)[2]), *group_sheet(tmp_path, np.arange(90) // 3)]
    both = [*options, "--n", 12, "--random", 10]
    calibration, test = chosen(*both), chosen(*both, purpose="test")
    assert len(calibration) == len(test) == 12
    assert len({row // 3 for row in calibration + test}) == 8
    assert test == chosen(*options, "--random", 10, purpose="test")
    assert test != chosen(*both, "--seed", 2, purpose="test")
    assert calibration == chosen(*both, "--threads", 1)


def test_a_flat_scan_is_not_sent_to_the_laboratory(tmp_path):
    values = simulated_soils(12)[2]
    values[4] = 1
    assert 4 not in chosen(
        spectra_file(tmp_path, values), "--n", 11, "--method", "kennard-stone", "--steps", "snv"
    )


def test_too_few_samples_and_wrong_options(tmp_path):
    path = spectra_file(tmp_path, simulated_soils(9)[2])
    assert "needs 10 samples" in loamspec("select", path, "--n", 5, "--method", "duplex", status=1).stderr
    assert (
        "needs 11 samples, but there are 9"
        in loamspec("select", path, "--n", 5, "--random", 6, status=1).stderr
    )
    one_site = group_sheet(tmp_path, ["a"] * 9)
    assert "1 more group" in loamspec("select", path, "--n", 2, "--random", 2, *one_site, status=1).stderr
    assert "--n" in loamspec("select", path, status=2).stderr
    assert "kennard-stone" in loamspec("select", path, "--n", 2, "--distance", "cosine", status=2).stderr
    assert "--analysed" in loamspec("select", path, "--n", 2, *one_site[:2], status=2).stderr


def many_spectra(count):
    """Smooth curves of 12 bands, in six clear clusters."""
    random = np.random.default_rng(4)
    centres = random.normal(0, 1, (6, 12)).cumsum(axis=1)
    clusters = random.integers(0, 6, count)
    return (centres[clusters] + random.normal(0, 0.1, (count, 12)).cumsum(axis=1)).round(5), clusters


@pytest.mark.parametrize("distance", ["pca:5", "euclidean"])
def test_k_means_on_a_sample_of_a_large_library(tmp_path, distance):
    values, clusters = many_spectra(21000)
    arguments = [spectra_file(tmp_path, values), "--n", 6, "--distance", distance]
    assert "a random 20000 of the 21000 candidates" in loamspec("select", *arguments).stderr
    picks = chosen(*arguments)
    assert sorted(clusters[picks]) == list(range(6))
    for pick in picks:
        members = values[clusters == clusters[pick]]
        middle = members.mean(axis=0)
        assert np.linalg.norm(values[pick] - middle) < np.quantile(
            np.linalg.norm(members - middle, axis=1), 0.2
        )


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize("width", [4, 40])
def test_duplex_is_exact_over_many_cells_and_analysed_samples(tmp_path, distance, width):
    values = np.random.default_rng(width).normal(0, 1, (1100, width)).cumsum(axis=1)
    between, path = distances(values, distance), spectra_file(tmp_path, values)
    listed = write_table(tmp_path / "done.csv", ["sample_id"], [[i] for i in range(300)])
    wanted = plain_farthest(between, 20, np.arange(1100), 2, range(300))
    arguments = [path, "--n", 20, "--method", "duplex", "--distance", distance, "--analysed", listed]
    assert chosen(*arguments) == wanted[0]
    assert chosen(*arguments, purpose="validation") == wanted[1]


def test_the_search_for_a_pair_ends_early_among_too_many_alike(tmp_path):
    values = np.tile(np.eye(3), (7000, 1))
    arguments = [spectra_file(tmp_path, values), "--n", 3, "--method", "kennard-stone"]
    assert "among the likeliest" in loamspec("select", *arguments).stderr
    assert sorted(pick % 3 for pick in chosen(*arguments)) == [0, 1, 2]
