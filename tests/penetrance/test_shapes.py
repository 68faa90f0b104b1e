import numpy as np
import pytest

from powerstudy import InputError, load_model

A, B, C = np.indices((3, 3, 3))
SUM = A + B + C


def shaped(loci=3, **shape):
    return load_model(
        {"loci": loci, "maf": 0.3, "shape": {"baseline": 0.001, "effect": 2, **shape}}
    )


@pytest.mark.parametrize(
    ("shape", "relative_risk"),
    [
        ({"name": "none"}, np.ones((3, 3, 3))),
        ({"name": "additive"}, 1 + SUM),
        ({"name": "multiplicative"}, 2**SUM),
        ({"name": "product"}, 2 ** (A * B * C)),
        ({"name": "threshold"}, 1 + (A * B * C > 0)),
        ({"name": "threshold", "alleles": 4}, 1 + (SUM >= 4)),
        ({"name": "dominant", "at_least": 1}, 1 + (SUM > 0)),
        ({"name": "Recessive"}, 1 + (SUM == 6)),
        ({"name": "XOR"}, 1 + ((A == 1) ^ (B == 1) ^ (C == 1))),
        (
            {"name": "combination", "modes": ["recessive", "dominant", "heterozygous"]},
            1 + ((A == 2) & (B > 0) & (C == 1)),
        ),
    ],
)
def test_each_shape_follows_its_formula(shape, relative_risk):
    assert shaped(**shape).penetrance == pytest.approx(0.001 * relative_risk)


@pytest.mark.parametrize(
    ("number", "same"),
    [
        ("M1", {"name": "recessive"}),
        ("M3", {"name": "combination", "modes": ["recessive", "dominant"]}),
        ("M11", {"name": "threshold", "alleles": 3}),
        ("M27", {"name": "dominant"}),
        ("M170", {"name": "xor"}),
    ],
)
def test_li_and_reichs_numbers_give_the_classic_patterns(number, same):
    assert np.array_equal(shaped(2, name=number).penetrance, shaped(2, **same).penetrance)


def test_a_model_states_its_formula_and_scale():
    assert shaped(name="multiplicative").formula == "risk = 0.001 * 2^s, where s = A + B + C"
    on_odds = shaped(name="multiplicative", scale="logit")
    assert on_odds.formula.startswith("odds = 0.001001 * 2^s") and not on_odds.interacts


def test_null_models_have_no_effect_or_no_interaction_at_any_target():
    assert not load_model("null/no_effect", loci=3, prevalence=0.4).has_effect
    main = load_model("null/main_effects", loci=4, heritability=0.2)
    assert main.has_effect and not main.interacts


def test_an_option_can_be_laid_over_the_short_form():
    risks = load_model("shapes/xor", shape={"effect": 3}).penetrance
    assert risks.max() / risks.min() == pytest.approx(3)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"name": "treshold"}, "did you mean 'threshold'"),
        ({"name": "M78"}, "two factors"),
        ({"name": "xor", "at_least": 2}, "at_least is for dominant"),
        ({"name": "combination", "modes": ["dominant"]}, "each of A, B, C"),
        ({"name": "product", "effect": 9}, "above 1"),
        ({"name": "additive", "effect": 0.5}, "at least 0.8333"),
    ],
)
def test_mistakes_in_a_shape_are_named(shape, message):
    with pytest.raises(InputError, match=message):
        shaped(**shape)
