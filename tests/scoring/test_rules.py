"""The rules on stored columns, against their plain definitions on sets of SNPs."""

from itertools import product
from typing import get_args

import numpy as np
import pytest

from powerstudy.scoring.rules import Judge, Rule, Scoring

SNPS = 8
# Each marker is (column, locus, group, r²): two causal pairs, of which locus 3 is hidden.
MARKERS = [(0, 0, 0, np.nan), (1, 1, 0, np.nan), (2, 2, 1, np.nan), (-1, 3, 1, np.nan),
           (3, 3, 1, 0.8), (4, 0, 0, 0.5)]  # fmt: skip


def stored(selected, scores, p_value):
    column, locus, group, r2 = (
        np.tile(part, (len(scores), 1)) for part in zip(*MARKERS, strict=True)
    )
    own = np.take_along_axis(scores, column, 1)
    return {
        "p_value": p_value,
        "selected_count": selected.sum(axis=1),
        "marker_column": column,
        "marker_locus": locus,
        "marker_group": group,
        "marker_r2": r2.astype(np.float32),
        "marker_selected": np.take_along_axis(selected, column, 1) & (column >= 0),
        "marker_rank": np.where(column >= 0, (scores[:, None] >= own[..., None]).sum(-1), SNPS),
    }


def by_definition(scoring, selected, scores, p_value):
    least = scoring.proxy_r2
    loci = [{0} | ({4} if least == 0.5 else set()), {1}, {2}, set() if least == 0.9 else {3}]
    groups, credited = [loci[:2], loci[2:]], set().union(*loci)
    enough = any if scoring.groups == "either" else all

    def whole(hits):
        return [all(locus & hits for locus in group) for group in groups]

    if scoring.success == "any":
        return enough(any(locus & selected for locus in group) for group in groups)
    if scoring.success == "top":
        noise = max(score for snp, score in enumerate(scores) if snp not in credited)
        return enough(whole({snp for snp in credited if scores[snp] > noise}))
    if scoring.success == "top_k":
        return enough(whole({s for s in credited if sum(scores >= scores[s]) <= scoring.top_k}))
    found = whole(selected)
    allowed = {
        s for group, ok in zip(groups, found, strict=True) if ok for one in group for s in one
    }
    further = {"exact": selected <= allowed, "contains": True, "significant": p_value <= 0.05}
    return enough(found) and further[scoring.success]


@pytest.fixture(scope="module")
def findings():
    selected = np.array(list(product([False, True], repeat=SNPS)))
    rng = np.random.default_rng(1)
    scores = rng.integers(3, size=selected.shape) + 2 * selected * (np.arange(SNPS) < 5)
    return selected, scores, rng.choice([0.01, 0.05, 0.3], len(selected))


@pytest.mark.parametrize("groups", ["either", "both"])
@pytest.mark.parametrize("proxy_r2", [None, 0.5, 0.8, 0.9])
@pytest.mark.parametrize("rule", get_args(Rule))
def test_rule_follows_its_definition_on_every_selection(findings, rule, proxy_r2, groups):
    scoring = Scoring(success=rule, top_k=5, alpha=0.05, proxy_r2=proxy_r2, groups=groups)
    expected = [
        by_definition(scoring, set(np.flatnonzero(chosen)), scores, p)
        for chosen, scores, p in zip(*findings, strict=True)
    ]
    assert Judge(stored(*findings), scoring).success().tolist() == expected


def test_a_selection_is_exact_or_misses_in_exactly_one_way(findings):
    scoring = Scoring(success="exact", top_k=5, alpha=0.05, proxy_r2=None, groups="both")
    judge = Judge(stored(*findings), scoring)
    misses = judge.misses()
    assert (sum(misses.values()) + judge.success() == 1).all()
    assert {name: int(miss.sum()) for name, miss in misses.items()} == {
        "too_few": 15,
        "extra": 15,
        "wrong": 225,
    }
