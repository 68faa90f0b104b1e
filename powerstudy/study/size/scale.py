"""The range of people, or of heritabilities, over which a question can be asked."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from powerstudy.errors import Infeasible, InputError
from powerstudy.simulation.design import MAX_CALLS, MAX_PEOPLE
from powerstudy.study.size.classical import Table, joint
from powerstudy.study.size.question import Question
from powerstudy.study.size.search import Scale
from powerstudy.study.size.trials import Trials

FEWEST, MOST_SIMULATED, MOST_BY_FORMULA = 10, 100_000, 1_000_000
LEAST_HERITABILITY, MOST_HERITABILITY = 1e-7, 0.99
FAINT, PLAIN = 4, 500
"""Noncentralities: at the first no method finds an effect; at the second more people add little."""


def scale_of(question: Question, trials: Trials) -> Scale:
    """Return the range. A method or a design that fits nowhere in it is refused."""
    scale = (_effects if question.unknown == "heritability" else _people)(question, trials)
    probe = scale.least if scale.whole else scale.snap(scale.most / 100)
    whole, weakest = (value / probe for value in _noncentralities(question, probe))
    patience = PLAIN / weakest if scale.whole and not question.goal.max_cases else math.inf
    return replace(scale, start=scale.snap(FAINT / whole), patience=patience)


def _people(question: Question, trials: Trials) -> Scale:
    ratio = question.design.control_ratio or 1
    least = math.ceil(FEWEST / min(ratio, 1)) if question.unknown == "cases" else 2 * FEWEST
    limit = question.goal.max_cases or (MOST_BY_FORMULA if trials.formula else MOST_SIMULATED)
    if limit < least:
        raise InputError(f"max_cases is {limit}, but the search starts at {least}")
    for value in (min(least * 2**step, limit) for step in range(8)):
        with suppress(InputError):  # too few for its folds, perhaps
            trials.simulator(value)
            break
    factors = trials.simulator(value).shape.factors
    people_each = 1 + ratio if question.unknown == "cases" else 1
    most = min(limit, int((min(MAX_PEOPLE, MAX_CALLS // factors) - 1) / people_each))
    return Scale(value, most, value)


def _effects(question: Question, trials: Trials) -> Scale:
    scale = Scale(LEAST_HERITABILITY, MOST_HERITABILITY, LEAST_HERITABILITY, whole=False)
    own = scale.snap(question.model.heritability, math.floor)
    trials.simulator(own)
    return replace(scale, most=_greatest(question.with_heritability, own, scale))


def _greatest(make: Callable[[float], object], low: float, scale: Scale) -> float:
    """The greatest value at which a model can be made, given one at which it can."""
    high = value = scale.most
    while low < value:
        try:
            make(value)
            low = value
        except Infeasible:
            high = value
        if (value := scale.snap(math.sqrt(low * high))) >= high:
            break
    return low


def _noncentralities(question: Question, value: float) -> tuple[float, float]:
    """Of the whole effect, and of the least that any one factor adds to the others."""
    model, design = question.scenario(value)
    table, axes = Table.expected(model, design), range(len(model.loci))
    whole = joint(table).statistic
    if not whole > 1e-12 * value:
        raise Infeasible("the design leaves no effect to find")
    without = (joint(table.of([a for a in axes if a != axis])).statistic for axis in axes)
    weakest = min((whole - rest for rest in without if rest < whole * (1 - 1e-9)), default=whole)
    seen = (1 - design.heterogeneity) ** 2 * (1 - design.missing) ** len(axes)
    if design.hide_causal and design.tag_r2:
        seen *= design.tag_r2 ** len(axes)
    return whole, weakest * seen
