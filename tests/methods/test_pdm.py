from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.methods.detector import detect
from tests.methods.two_locus import PAIR, XOR, two_locus_dataset
from tests.support import null_dataset


def pearson_p(data, names):
    cells = np.unique(data.subset(snps=list(names)).genotypes, axis=0, return_inverse=True)[1]
    table = [np.bincount(cells.ravel(), data.outcome == status) for status in (0, 1)]
    return chi2_contingency(table, correction=False).pvalue


@pytest.mark.parametrize(("cases", "controls"), [(200, 200), (100, 500)])
def test_a_pure_interaction_survives_longest_and_is_selected(cases, controls):
    finding = detect("pdm", two_locus_dataset(XOR, 1, cases, controls), seed=1, points="survival")
    assert finding.selected == finding.interactions[0].snps == PAIR
    assert {frozenset(order[:2]) for order in finding.details["survivors"]} == {frozenset(PAIR)}
    assert finding.scores[[1, 4]].sum() == 5 * (10 + 9)


def test_finalists_get_points_in_order_of_significance():
    data = null_dataset(2, 60, 60, snps=7)
    finding = detect("pdm", data, seed=1, trials=3, finalists=4, epochs=20)
    expected = dict.fromkeys(data.names, 0)
    for order in finding.details["survivors"]:
        assert sorted(order) == sorted(data.names)
        least_first = sorted(order[:4], key=lambda name: -pearson_p(data, [name]))
        for points, name in enumerate(least_first, 1):
            expected[name] += points
    assert finding.scores.tolist() == list(expected.values())


def test_effective_combination_values_match_scipys_tests():
    source = null_dataset(3, 70, 110, snps=6)
    calls = np.column_stack([source.genotypes, np.arange(180) % 4, np.zeros(180)])
    data = Dataset(calls, source.outcome, exposures={"SNP7": 4})
    expected = {}
    for names in (*combinations(data.names[:7], 2), *combinations(data.names[:7], 3)):
        joint = pearson_p(data, names)
        ecv = joint / np.prod([pearson_p(data, [name]) for name in names])
        if ecv < 1 and joint < 0.5:
            expected[names] = (-np.log10(ecv), joint)
    found = detect("pdm", data, seed=1, trials=1, epochs=1, alpha=0.5).interactions
    assert len(found) > 3
    assert [one.snps for one in found] == sorted(expected, key=expected.get, reverse=True)
    np.testing.assert_allclose([one[1:] for one in found], [expected[one.snps] for one in found])


def test_nothing_is_found_when_nothing_varies():
    finding = detect("pdm", Dataset(np.ones((40, 2)), np.arange(40) % 2), seed=1)
    assert (finding.selected, finding.scores.tolist(), finding.statistic) == ((), [0, 0], 0.5)


def test_too_many_snps_are_refused():
    with pytest.raises(InputError, match="filter the SNPs first"):
        detect("pdm", null_dataset(1, snps=2000))
