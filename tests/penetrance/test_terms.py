import operator
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerstudy import InputError, load_model

LOCI = ["rs1", "HLA-DQ", "chr2:5"]
SIGNS = {"=": "eq", "==": "eq", "!=": "ne", ">=": "ge", "<=": "le", ">": "gt", "<": "lt"}


def effects(terms, **more):
    settings = {"loci": LOCI, "maf": 0.3, "logit": {"intercept": 0, **terms}}
    return load_model(settings, **more).log_odds


@settings(max_examples=100)
@given(
    parts=st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([None, *SIGNS]), st.integers(0, 2)),
        min_size=1,
        max_size=4,
    ),
    gap=st.sampled_from(["", " ", "  "]),
    joint=st.sampled_from("&*"),
)
def test_any_term_means_the_product_of_its_parts(parts, gap, joint):
    words = [LOCI[i] + (f"{gap}{sign}{gap}{level}" if sign else "") for i, sign, level in parts]
    expected, genotypes = np.full((3, 3, 3), 0.25), np.indices((3, 3, 3))
    for i, sign, level in parts:
        expected *= getattr(operator, SIGNS[sign])(genotypes[i], level) if sign else genotypes[i]
    term = {f"{gap}{joint}{gap}".join(words): 0.25}
    if expected.any():
        assert effects(term) == pytest.approx(expected)
    else:
        with pytest.raises(InputError, match="meets this condition"):
            effects(term)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*LOCI, *SIGNS, *"&*|(),-. 0123²\n", "and"]), max_size=7))
def test_a_garbled_term_gives_a_model_or_a_message(pieces):
    with suppress(InputError):
        assert np.isfinite(effects({"".join(pieces): 0.1})).all()


@pytest.mark.parametrize(("levels", "word"), [(["no", "yes"], "Yes"), ([], "1"), ([1, 2], "2")])
def test_an_exposures_level_goes_by_name_or_else_by_number(levels, word):
    found = effects({f"e={word}": 1}, exposures={"e": {"frequencies": 0.3, "levels": levels}})
    assert found[0, 0, 0] == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"rs1=3": 1}, "takes 0, 1, 2 minor alleles"),
        ({"rs11=2": 1}, "did you mean 'rs1'"),
        ({"rs1=>1": 1}, "write a term like"),
        ({"rs1>=1": 1, "rs1>0": 2}, "the same term"),
        ({"rs1": "big"}, "expected a number"),
        ({"rs1": float("nan")}, "cannot be nan"),
    ],
)
def test_mistakes_in_a_term_are_named(terms, message):
    with pytest.raises(InputError, match=message):
        effects(terms)
