import numpy as np
import pytest

from powerstudy.simulation.design import Design
from powerstudy.simulation.noise import spoil
from tests.support import monte_carlo_margin


def before_and_after(**design):
    rng = np.random.default_rng(1)
    true = rng.binomial(2, [0.02, 0.2, 0.5], (100_000, 3)).astype(np.int8)
    true[:20_000] = -1
    called = true.copy()
    spoil(called, Design(**design), rng)
    assert (called[:20_000] == -1).all()
    return true[20_000:], called[20_000:]


@pytest.mark.parametrize("rate", [0.05, 0.5])
@pytest.mark.parametrize(("model", "steps"), [("directed", {0, 1}), ("symmetric", {-1, 0, 1})])
def test_the_asked_share_of_calls_is_wrong_at_every_maf(model, steps, rate):
    true, called = before_and_after(genotyping_error=rate, error_model=model)
    margin = monte_carlo_margin(rate, len(true))
    assert (true != called).mean(axis=0) == pytest.approx(rate, abs=margin)
    assert set(np.unique(called - true)) == steps and set(np.unique(called)) == {0, 1, 2}


def test_symmetric_errors_move_heterozygotes_both_ways_alike():
    true, called = before_and_after(genotyping_error=0.2, error_model="symmetric")
    up = called[(true == 1) & (called != 1)] == 2
    assert up.mean() == pytest.approx(0.5, abs=monte_carlo_margin(0.5, up.size))


def test_calls_go_missing_whatever_the_genotype():
    true, called = before_and_after(missing=0.1)
    for genotype in range(3):
        blank = called[true == genotype] == -1
        assert blank.mean() == pytest.approx(0.1, abs=monte_carlo_margin(0.1, blank.size))
    assert ((called == true) | (called == -1)).all()
