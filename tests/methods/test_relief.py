import tracemalloc

import numpy as np
import pytest

from powerstudy.dataset import Dataset, Shape
from powerstudy.errors import InputError
from powerstudy.kernels.threads import limit_threads
from powerstudy.methods.detector import Detector, detect
from tests.methods.planted_signals import awkward, best_two, with_signal
from tests.support import null_dataset, recorded_dataset, recorded_rows


def slow_relief(data, choose):
    calls, outcome = data.genotypes, data.outcome
    scores = np.zeros(calls.shape[1])
    for person, own in enumerate(calls):
        called = (calls >= 0) & (own >= 0)
        differs = (calls != own) & called
        distances = np.array(
            [d.sum() / c.sum() if c.any() else 1.0 for d, c in zip(differs, called, strict=True)]
        )
        gap = abs(outcome - outcome[person])
        alike = gap < outcome.std(ddof=1) if data.quantitative else gap == 0
        near = choose(person, distances, alike)
        for sign, side in ((-1, near & alike), (1, near & ~alike)):
            scores += sign * differs[side].sum(axis=0) / np.maximum(called[side].sum(axis=0), 1)
    return scores / len(calls)


def slow_multisurf(person, distances, alike):
    others = np.delete(distances, person)
    return (distances < others.mean() - others.std() / 2) & (np.arange(len(alike)) != person)


def slow_nearest(person, distances, sides):
    order = sorted(range(len(distances)), key=lambda row: (row == person, distances[row]))
    chosen = [row for side, k in sides for row in [row for row in order if side[row]][:k]]
    return np.isin(np.arange(len(distances)), chosen)


@pytest.mark.parametrize("file", ["d01.tsv", "d03.tsv", "d06.tsv"])
def test_multisurf_matches_skrebate(file):
    expected = [
        float(row["score"]) for row in recorded_rows("multisurf.csv") if row["file"] == file
    ]
    assert detect("multisurf", recorded_dataset(file)).scores == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("trait", [False, True])
@pytest.mark.parametrize(("people", "snps", "missing"), [(70, 5, 0.4), (33, 530, 0), (67, 70, 0.1)])
def test_both_match_their_slow_twins(people, snps, missing, trait):
    data = awkward(1, people=people, snps=snps, missing=missing, trait=trait)
    assert detect("multisurf", data).scores == pytest.approx(slow_relief(data, slow_multisurf))
    for k in (1, 7, 100):
        expected = slow_relief(
            data, lambda i, d, alike, k=k: slow_nearest(i, d, [(alike, k), (~alike, k)])
        )
        assert detect("relieff", data, neighbours=k, balance=False).scores == pytest.approx(
            expected
        )


def test_relieff_shares_neighbours_out_like_the_classes():
    data = null_dataset(1, cases=20, controls=60)
    sides = [(data.outcome == 1, 4), (data.outcome == 0, 12)]
    expected = slow_relief(
        data, lambda person, distances, _: slow_nearest(person, distances, sides)
    )
    assert detect("relieff", data, neighbours=8).scores == pytest.approx(expected)
    assert detect("relieff", data, neighbours=0.2).scores == pytest.approx(expected)


def test_relieff_does_not_favour_common_snps_when_cases_are_few():
    data = null_dataset(1, cases=40, controls=360, snps=40, maf=np.repeat([0.05, 0.5], 20))
    rare, common = detect("relieff", data).scores.reshape(2, 20)
    assert abs(common.mean() - rare.mean()) < 3.5 * np.sqrt((rare.var() + common.var()) / 20)


@pytest.mark.parametrize("method", ["relieff", "multisurf"])
@pytest.mark.parametrize("design", [{}, {"cases": 60, "controls": 540}, {"trait": True}])
def test_a_pure_interaction_ranks_first(method, design):
    assert best_two(detect(method, with_signal(1, "pure", **design))) == {0, 1}


@pytest.mark.parametrize("method", ["relieff", "multisurf"])
def test_memory_stays_far_below_a_distance_matrix(method):
    detect(method, null_dataset(1))
    data = null_dataset(1, cases=2000, controls=2000)
    tracemalloc.start()
    with limit_threads(1):
        detect(method, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) ** 2 / 4


@pytest.mark.parametrize("method", ["relieff", "multisurf"])
def test_identical_people_score_zero(method):
    assert not detect(method, Dataset(np.ones((2, 3)), [0, 1])).scores.any()


def test_too_many_people_are_refused():
    with pytest.raises(InputError, match="would take days"):
        Detector.named("multisurf", {}).check(Shape(500_000, 250_000, 250_000, 100_000))


def test_relieff_sees_a_pure_interaction_in_a_small_sample_at_its_defaults():
    calls = np.random.default_rng(1).binomial(2, 0.5, (160, 8))
    data = Dataset(calls, (calls[:, 2] + calls[:, 5]) % 2)
    assert detect("relieff", data, select=2).selected in {("SNP3", "SNP6"), ("SNP6", "SNP3")}
    assert set(detect("relieff", data, select=2, neighbours=100).selected) != {"SNP3", "SNP6"}
