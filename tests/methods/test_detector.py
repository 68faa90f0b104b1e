import numpy as np
import pytest
from scipy import stats

import powerstudy as ps
from tests.support import monte_carlo_margin, null_dataset

BEST_FIVE = {"use": "single_snp", "keep": 5}


@pytest.mark.parametrize(
    ("method", "options"),
    [("mdr", {"max_order": 2}), ("single_snp", {}), ("mdr", {"folds": 1, "filter": BEST_FIVE})],
)
def test_permutation_p_values_hold_their_level_without_being_conservative(method, options):
    trials = 150
    datasets = (null_dataset(seed, cases=57, controls=70, snps=12) for seed in range(trials))
    with_p = (ps.detect(method, d, seed=1, permutations=9, **options) for d in datasets)
    rejected = np.mean([finding.p_value <= 0.3 for finding in with_p])
    assert rejected == pytest.approx(0.3, abs=monte_carlo_margin(0.3, trials))


def test_a_filter_is_repeated_inside_each_fold():
    honest, leaky = [], []
    for seed in range(100):
        data = null_dataset(seed, cases=60, controls=60, snps=200)
        finding = ps.detect("mdr", data, seed=1, folds=5, filter=BEST_FIVE)
        honest.append(finding.prediction_error)
        kept = data.subset(snps=finding.details["kept"])
        leaky.append(ps.detect("mdr", kept, seed=1, folds=5).prediction_error)
    assert np.mean(honest) == pytest.approx(0.5, abs=3.5 * stats.sem(honest))
    assert np.mean(leaky) < 0.5 - 3.5 * stats.sem(leaky)


def test_several_filters_keep_their_union_and_rank_the_rest_last():
    data = null_dataset(1, snps=40)
    finding = ps.detect("boost", data, filter=[BEST_FIVE, {"use": "multisurf", "keep": 3}])
    best = [
        ps.detect(name, data, select=k).selected
        for name, k in [("single_snp", 5), ("multisurf", 3)]
    ]
    assert set(finding.details["kept"]) == {*best[0], *best[1]}
    kept = np.isin(data.names, finding.details["kept"])
    assert finding.scores[kept].min() > finding.scores[~kept].max()
    assert finding.p_value is None  # Bonferroni's over the few kept pairs would ignore the filter


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("mrd", {}, "did you mean 'mdr'"),
        ("mdr", {"max_ordr": 2}, "did you mean 'max_order'"),
        ("mdr", {"folds": 201}, "201 folds are more than the 200 cases"),
        ("mdr", {"filter": {"use": "multisurf"}}, "how many SNPs to keep"),
        ("cpm", {}, "cannot analyse cases and controls; these methods can: .*mdr"),
    ],
)
def test_mistakes_are_named(method, options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.detect(method, null_dataset(1), **options)


def test_a_covariate_is_never_ignored():
    data = null_dataset(1)
    adjusted = ps.Dataset(data.genotypes, data.outcome, covariates=np.arange(400))
    with pytest.raises(ps.InputError, match="multisurf cannot adjust for covariates"):
        ps.detect("mdr", adjusted, filter={"use": "multisurf", "keep": 5})


def test_predict_finds_its_columns_by_name():
    data = null_dataset(1)
    predict = ps.detect("plr", data, seed=1, lambdas=[100]).predict
    assert np.ptp(predict(data)) > 0
    assert (predict(data.subset(snps=data.names[::-1])) == predict(data)).all()
    with pytest.raises(ps.InputError, match=r"predict needs .* 'SNP20'"):
        predict(data.subset(snps=slice(19)))
