import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerstudy import Infeasible, InputError, load_model
from powerstudy.penetrance.formulas import parse

ADDITIVE = {"formulas": [[f"x*(1+y)^{a + b}" for b in range(3)] for a in range(3)]}


def test_one_target_sets_the_highest_penetrance_to_one_as_pytoxo_does():
    risks = load_model(ADDITIVE, maf=[0.1, 0.2], prevalence=0.55).penetrance
    assert risks.diagonal() == pytest.approx([0.490141136716921, 0.700100804682384, 1], abs=1e-12)


def test_an_unreachable_target_gives_the_range():
    # With the top risk at 1, at least the 75% who carry a minor allele are affected.
    with pytest.raises(Infeasible, match=r"allow 0\.75 to 1"):
        load_model({"formulas": ["x", "x*(1+y)", "x*(1+y)"]}, maf=0.5, prevalence=0.5)


def test_powers_bind_as_in_mathematics():
    assert parse("-x^2 + 2^3^2 / (y - 1e-1)", set())({"x": 3, "y": 2.1}) == pytest.approx(247)


@pytest.mark.parametrize("text", ["x.real", "exp(x)", "x if y else 1", "x // y", "2x", "", "True"])
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(InputError, match="a formula has only"):
        parse(text, set())


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*"xy0129+-*/^(). ", "1e999", "or", "x*", "+y"]), max_size=6))
def test_a_garbled_formula_gives_a_model_or_a_message(pieces):
    with warnings.catch_warnings(action="error"), suppress(InputError):
        model = load_model({"formulas": ["x", "x*y", "".join(pieces)]}, maf=0.3, prevalence=0.6)
        assert model.prevalence == pytest.approx(0.6) and np.isfinite(model.penetrance).all()
