import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from powerstudy import Infeasible, load_model
from tests.penetrance import twins

FORMULAS = [[f"x*(1+y)^{a + b}" for b in range(3)] for a in range(3)]
KINDS = [
    {"logit": {"intercept": -2, "A": 0.3, "A=2 & B>=1": 1.5}},
    {"penetrance": [[0.1, 0.2, 0.1], [0.3, 0.05, 0.1], [0.2, 0.2, 0.4]]},
    {"shape": "additive"},
    {"shape": "multiplicative"},
    {"shape": {"name": "xor", "scale": "logit"}},
    {"pure": True},
    {"formulas": FORMULAS},
]


@pytest.mark.parametrize("kind", KINDS)
@given(
    maf=st.lists(st.floats(0.02, 0.5), min_size=2, max_size=2),
    prevalence=st.floats(0.001, 0.9),
    heritability=st.floats(0.0005, 0.5),
)
def test_both_targets_are_met_or_the_stated_limit_is(kind, maf, prevalence, heritability):
    def load(heritability):
        return load_model(kind, maf=maf, prevalence=prevalence, heritability=heritability)

    try:
        model = load(heritability)
    except Infeasible as error:
        limit = float(re.search(r"at most (\S+)$", str(error))[1])
        assert limit < heritability
        model = load(heritability := limit)
    assert twins.prevalence_and_heritability(model) == pytest.approx(
        (prevalence, heritability), rel=1e-8
    )
    assert 0 <= model.penetrance.min() <= model.penetrance.max() <= 1


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_heritability_alone_holds_the_prevalence(kind):
    before, after = (load_model(kind, loci=2, maf=0.3, heritability=h) for h in (None, 0.01))
    assert (after.prevalence, after.heritability) == pytest.approx((before.prevalence, 0.01))
    assert not load_model(kind, loci=2, maf=0.3, heritability=0).has_effect


@pytest.mark.parametrize("kind", KINDS)
def test_prevalence_alone_is_met(kind):
    assert load_model(kind, loci=2, maf=0.3, prevalence=0.2).prevalence == pytest.approx(0.2)


def test_prevalence_alone_keeps_odds_ratios_of_terms_and_relative_risks_of_tables():
    terms, rare = (load_model("he2009/two_locus_5", prevalence=k) for k in (None, 1e-5))
    assert np.ptp(terms.log_odds - rare.log_odds) < 1e-9
    table, rare = (load_model(KINDS[1], maf=0.3, prevalence=k) for k in (None, 0.01))
    assert np.ptp(rare.penetrance / table.penetrance) < 1e-12


def test_both_targets_keep_the_pattern_on_its_own_scale():
    for kind, values in [(KINDS[0], "log_odds"), (KINDS[1], "penetrance")]:
        written = load_model(kind, loci=2, maf=0.3)
        moved = load_model(kind, loci=2, maf=0.3, prevalence=0.4, heritability=0.1)
        pair = [getattr(model, values).ravel() for model in (written, moved)]
        assert np.corrcoef(pair)[0, 1] == pytest.approx(1)


def test_the_limit_of_xor_is_the_table_with_zeros():
    # Half the people have risk 2K and the rest none, so h2 = K / (1 - K).
    assert load_model("shapes/xor", prevalence=0.2, heritability=0.25).penetrance.min() < 1e-12
    with pytest.raises(Infeasible, match=r"maf 0.5 and prevalence 0.2; .* at most 0.25$"):
        load_model("shapes/xor", prevalence=0.2, heritability=0.2501)


def test_a_stated_effect_is_never_shrunk_to_fit_a_prevalence():
    with pytest.raises(Infeasible, match=r"relative risks allow at most 0\.55"):
        load_model("shapes/xor", shape={"effect": 10}, prevalence=0.6)


@pytest.mark.parametrize("kind", [{"means": [[0, 1, 5]] * 3}, {"pure": True}, *KINDS[:5]])
@pytest.mark.parametrize("sd", [None, 2.0])
def test_a_trait_has_the_stated_heritability(kind, sd):
    model = load_model(kind, maf=[0.2, 0.4], trait="quantitative", heritability=0.1, sd=sd)
    genetic = np.cov(model.penetrance.ravel(), aweights=twins.weights(model).ravel(), ddof=0)
    assert genetic / (genetic + model.sd**2) == pytest.approx(0.1)
    assert model.best_error() == pytest.approx(0.9) and model.sd == (sd or model.sd)
