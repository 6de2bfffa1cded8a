import numpy as np
from support import (
    SETS,
    SHARED,
    assert_close,
    column,
    loamspec,
    needs_shared,
    rows,
    simulated_soils,
    write_spectra,
    write_table,
)


@needs_shared
def test_the_reference_variance(tmp_path):
    sets = [SETS / name / "spectra.csv" for name in ("mir-lucas-woodwell", "mir-neon-woodwell")]
    loamspec("explore", *sets, "--preset", "summerauer2021", "--variance", tmp_path / "v.csv")
    expected = rows(SHARED / "expected" / "local" / "pca.csv")
    assert_close(
        column(rows(tmp_path / "v.csv"), "variance_share") / column(expected, "variance_share"), np.ones(10)
    )


def test_two_sets_against_a_singular_value_decomposition(tmp_path):
    ids, axis, first, _ = simulated_soils(20)
    other_ids, _, second, _ = simulated_soils(7, seed=2)
    sets = [
        write_spectra(tmp_path / "a.csv", ids, axis, first),
        write_spectra(tmp_path / "b.csv", other_ids, axis[::-1], second[:, ::-1]),
    ]
    lab = write_table(tmp_path / "lab.csv", ["sample_id", "region"], [(i, "hills") for i in other_ids[:3]])
    files = [
        "--loadings",
        tmp_path / "l.csv",
        "--means",
        tmp_path / "m.csv",
        "--lab",
        lab,
        "--group",
        "region",
    ]
    scores = rows(loamspec("explore", *sets, "--components", 3, *files).stdout)
    assert [(row["set"], row["group"]) for row in scores[19:21]] == [
        (str(sets[0]), ""),
        (str(sets[1]), "hills"),
    ]

    values = np.vstack([first, second])
    left, singular, right = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    for c in range(3):
        sign = np.sign(right[c, np.abs(right[c]).argmax()])
        assert_close(column(scores, f"pc{c + 1}"), sign * left[:, c] * singular[c])
        assert_close(column(rows(tmp_path / "l.csv"), f"pc{c + 1}"), sign * right[c])
    assert_close(column(scores, "q"), ((left * singular)[:, 3:] ** 2).sum(axis=1))
    means = [part.mean(axis=0) for part in (first, second[:3], second[3:])]
    assert_close(column(rows(tmp_path / "m.csv"), "mean"), np.concatenate(means))


def test_few_spectra(tmp_path):
    three = write_spectra(tmp_path / "three.csv", *simulated_soils(3)[:3])
    assert "only 2 principal components" in loamspec("explore", three).stderr
    one = write_spectra(tmp_path / "one.csv", *simulated_soils(1)[:3])
    assert "at least 2 different spectra" in loamspec("explore", one, status=1).stderr
