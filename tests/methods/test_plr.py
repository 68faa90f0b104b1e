import numpy as np
import pytest
from scipy.special import expit

import powerstudy as ps
from powerstudy.errors import InputError
from powerstudy.kernels.threads import limit_threads
from tests.methods import slow_plr
from tests.support import null_dataset, recorded_dataset, recorded_rows

HE = [1e-6, 1e-4, 0.01, 1, 100, 1e5]


def awkward_dataset(seed):
    """Few people, rare alleles, separation, a monomorphic SNP, a duplicate and an exposure."""
    rng = np.random.default_rng(seed)
    people, snps = rng.integers(30, 120), rng.choice([4, 6, 18], p=[0.5, 0.35, 0.15])
    calls = rng.binomial(2, rng.uniform(0.05, 0.5, snps), (people, snps))
    levels = int(rng.choice([2, 3, 5]))
    calls[:, 0] = rng.integers(levels, size=people)
    risk = rng.normal(-0.5, rng.choice([0.5, 2, 20]), (levels, 3))[calls[:, 0], calls[:, 1]]
    calls[:, 2], calls[:, -1] = 1, calls[:, 1]
    outcome = rng.random(people) < expit(risk)
    outcome[:2] = True, False
    return ps.Dataset(calls, outcome, exposures={"SNP1": levels})


def assert_agrees_with_twin(data, ridge, **options):
    found = ps.detect("plr", data, lambdas=ridge, folds=1, **options)
    slow = slow_plr.select(data.genotypes, data.outcome, np.arange(len(data)), ridge, **options)
    assert [set(data.columns(term)) for term in found.details["terms"]] == slow.terms
    for key in ("score", "deviance", "df"):
        assert found.details[key] == pytest.approx(getattr(slow, key), abs=1e-5)
    even_odds = np.log(data.shape.cases / data.shape.controls)
    assert found.predict(data) == pytest.approx(expit(slow.eta - even_odds), abs=1e-6)


@pytest.mark.parametrize("row", recorded_rows("stepplr.csv"))
def test_selects_the_terms_of_stepplr_with_its_scores(row):
    options = {"max_terms": int(row["max_terms"]), "lambdas": [float(row["lambda"])]}
    details = ps.detect("plr", recorded_dataset(row["file"]), seed=1, **options).details
    assert sorted(map(":".join, details["terms"])) == sorted(row["terms"].split())
    for key in ("score", "deviance", "df"):
        assert details[key] == pytest.approx(float(row[key]), abs=1e-4)


def test_held_out_deviances_are_those_of_stepplr():
    # From cv.step.plr 0.93, with cp = "bic", max.terms = 3 and these folds.
    expected = [90.2836349, 90.2825354, 90.1769652, 77.7467209, 102.92044, 111.286101]
    details = ps.detect("plr", recorded_dataset("d07.tsv"), folds=np.arange(400) % 5).details
    assert details["held_out_deviance"] == pytest.approx(expected, abs=1e-5)
    assert details["lambda"] == 1


@pytest.mark.parametrize("seed", range(36))
def test_agrees_with_the_slow_twin(seed):
    assert_agrees_with_twin(
        awkward_dataset(seed),
        HE[seed % 6],
        max_terms=1 + seed % 5,
        criterion="aic" if seed % 7 < 3 else "bic",
        direction="forward" if seed % 11 < 3 else "both",
    )


@pytest.mark.parametrize("ridge", [*HE, 10])
@pytest.mark.parametrize("criterion", ["bic", "aic"])
def test_abandoning_candidates_by_their_bound_changes_no_selection(ridge, criterion):
    # Full cells let the bound apply, and null data keep the candidates close.
    data = null_dataset(int(ridge), 130, 170, snps=18, maf=0.5)
    assert_agrees_with_twin(data, ridge, max_terms=3, criterion=criterion, direction="forward")


def test_agrees_with_the_slow_twin_on_long_paths_and_many_snps():
    assert_agrees_with_twin(null_dataset(1, 40, 40, snps=8), 1, max_terms=7, criterion="aic")
    assert_agrees_with_twin(null_dataset(2, 20, 20, snps=2), 100, max_terms=5)
    wide = null_dataset(3, 20, 20, snps=270)
    assert_agrees_with_twin(wide.replace(outcome=wide.genotypes[:, 265] % 2), 0.01, max_terms=1)


def test_cross_validation_agrees_with_the_slow_twin_on_unbalanced_data():
    data, ridges = awkward_dataset(2), [0.01, 3]
    fold = np.arange(len(data)) % 3
    eta = np.empty((2, len(data)))
    for held_out in range(3):
        training = np.flatnonzero(fold != held_out)
        for row, ridge in enumerate(ridges):
            model = slow_plr.select(data.genotypes, data.outcome, training, ridge, 3)
            eta[row, fold == held_out] = model.eta[fold == held_out]
    deviances = 2 * np.logaddexp(0, eta * (1 - 2 * data.outcome)).sum(axis=1) / 3
    called = eta[deviances.argmin()] > np.log(data.shape.cases / data.shape.controls)
    error = (called[data.outcome == 0].mean() + 1 - called[data.outcome == 1].mean()) / 2
    found = ps.detect("plr", data, folds=fold, lambdas=ridges)
    assert data.shape.cases != data.shape.controls
    assert found.details["held_out_deviance"] == pytest.approx(deviances)
    assert found.prediction_error == pytest.approx(error)


@pytest.mark.parametrize("snps", [3, 16, 21])
def test_penalties_that_share_batches_do_as_each_does_alone(snps):
    data, fold = null_dataset(snps, 50, 70, snps=snps), np.arange(120) % 3

    def held_out(lambdas):
        found = ps.detect("plr", data, folds=fold, lambdas=lambdas, criterion="aic")
        return found.details["held_out_deviance"]

    assert held_out(HE) == pytest.approx([held_out(ridge)[0] for ridge in HE], abs=1e-9)


def test_reports_the_planted_pair_as_its_only_interaction():
    found = ps.detect("plr", recorded_dataset("d01.tsv"), seed=1)
    assert found.selected == ("SNP10", "SNP14")
    assert [interaction.snps for interaction in found.interactions] == [("SNP10", "SNP14")]


def test_statistic_still_orders_datasets_when_the_null_model_wins():
    found = [ps.detect("plr", null_dataset(seed), lambdas=0.01, folds=1) for seed in range(20)]
    statistics = [finding.statistic for finding in found if not finding.selected]
    assert len(set(statistics)) == len(statistics) > 10
    assert max(statistics) < 1e-5


def test_selects_nothing_when_no_snp_varies():
    found = ps.detect("plr", null_dataset(1, maf=0), seed=1)
    assert (found.selected, found.statistic) == ((), 0)


def test_unseen_levels_add_nothing_to_a_prediction():
    calls = np.repeat([0, 1], 20)[:, None]
    found = ps.detect("plr", ps.Dataset(calls, calls[:, 0]), lambdas=1, folds=1)
    low, high, unseen = found.predict(ps.Dataset([[0], [1], [2]], [0, 1, 1]))
    assert low < 0.2 < 0.8 < high
    assert unseen == pytest.approx(0.5)


def test_threads_change_nothing():
    data = null_dataset(1, snps=300)
    with limit_threads(1):
        alone = ps.detect("plr", data, seed=1)
    with limit_threads(3):
        shared = ps.detect("plr", data, seed=1)
    assert (alone.details["held_out_deviance"] == shared.details["held_out_deviance"]).all()


def test_every_training_set_keeps_a_case():
    data = null_dataset(1, cases=2, controls=30, snps=3)
    for seed in range(8):
        found = ps.detect("plr", data, seed=seed, folds=2)
        assert found.details["held_out_deviance"].min() < 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "cannot choose among lambdas"),
        ({"lambdas": []}, "lambdas"),
        ({"lambdas": [0]}, "lambdas"),
        ({"folds": 201}, "200 cases"),
        ({"max_terms": 99}, "max_terms"),
        ({"max_terms": 10, "repeats": 1000, "folds": 200}, "would take days"),
    ],
)
def test_refuses_hopeless_options(options, message):
    with pytest.raises(InputError, match=message):
        ps.detect("plr", null_dataset(1), **options)
