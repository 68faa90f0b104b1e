"""Named patterns at any order. Each gives every cell a score s, which acts on a stated scale.

Programs use these names for different things, so a model carries its formula with it.
"""

import re
from typing import NamedTuple

import numpy as np

from powerstudy.errors import Infeasible, InputError, unknown
from powerstudy.penetrance.population import Population
from powerstudy.penetrance.spec import Scale, Shape
from powerstudy.penetrance.targets import SLACK

# Unless `effect` is given, the highest score has this relative risk or odds ratio.
TOP_RATIO = 4.0

# The default scale of each shape, and the options that it takes.
SHAPES: dict[str, tuple[Scale, tuple[str, ...]]] = {
    "none": ("risk", ()),
    "main_effects": ("logit", ()),
    "additive": ("risk", ()),
    "multiplicative": ("log_risk", ()),
    "product": ("log_risk", ()),
    "threshold": ("risk", ("alleles",)),
    "dominant": ("risk", ("at_least",)),
    "recessive": ("risk", ("at_least",)),
    "combination": ("risk", ("modes", "at_least")),
    "xor": ("risk", ()),
}

_MODES = {"dominant": (">=", 1), "recessive": ("=", 2), "heterozygous": ("=", 1)}


class Score(NamedTuple):
    """The score of each cell, and its definition."""

    values: np.ndarray
    words: str


def pattern(shape: Shape, people: Population) -> tuple[Scale, np.ndarray, Score]:
    """Return the scale, the table on that scale, and the score."""
    name = shape.name.strip().lower().replace("-", "_").replace(" ", "_")
    numbered = re.fullmatch(r"m([0-9]{1,9})", name)
    if not numbered and name not in SHAPES:
        raise unknown("shape", shape.name, [*SHAPES, "M1 to M510"])
    scale, options = SHAPES.get(name, ("risk", ()))
    for option in ("modes", "at_least", "alleles"):
        if getattr(shape, option) and option not in options:
            users = [other for other, (_, taken) in SHAPES.items() if option in taken]
            raise InputError(f"{option} is for {', '.join(users)}, not for {name}")
    if name == "main_effects" and shape.scale not in (None, "logit"):
        raise InputError("main_effects is on the logit scale; for another, use additive")
    score, words = _li_reich(int(numbered[1]), people) if numbered else _score(name, shape, people)
    scale = shape.scale or scale
    return scale, _on_scale(score, scale, shape), Score(score, words)


def formula(scale: Scale, table: np.ndarray, score: Score) -> str:
    """The formula of a finished table, with the baseline and effect that any targets led to."""
    if np.ptp(table) == 0:
        return f"every cell is {table.flat[0]:.4g}"
    baseline, raised = (table[score.values == s].mean() for s in (0, 1))
    if scale == "risk":
        return f"risk = {baseline:.4g} + {raised - baseline:.4g} s, where s = {score.words}"
    with np.errstate(divide="ignore", invalid="ignore"):
        if scale == "logit":
            baseline, raised = baseline / (1 - baseline), raised / (1 - raised)
        what = "odds" if scale == "logit" else "risk"
        return f"{what} = {baseline:.4g} * {raised / baseline:.4g}^s, where s = {score.words}"


def _score(name: str, shape: Shape, people: Population) -> tuple[np.ndarray, str]:
    levels = np.indices(people.shape)
    total, summed = levels.sum(axis=0), " + ".join(people.loci)
    if name == "none":
        return np.zeros(people.shape), "0"
    if name in ("main_effects", "additive", "multiplicative"):
        return total, summed
    if name == "product":
        return levels.prod(axis=0), " * ".join(people.loci)
    if name == "xor":
        return total % 2, f"1 if {summed} is odd, else 0"
    if shape.alleles:
        if shape.alleles > total.max():
            raise InputError(f"alleles cannot be {shape.alleles}: the most is {total.max()}")
        return total >= shape.alleles, f"1 if {summed} >= {shape.alleles}, else 0"
    if name != "combination":
        mode = "recessive" if name == "recessive" else "dominant"
        return _combination((mode,) * len(people.loci), shape.at_least, people)
    if len(shape.modes) != len(people.loci):
        loci = ", ".join(people.loci)
        raise InputError(f"modes needs one of {', '.join(_MODES)} for each of {loci}")
    return _combination(shape.modes, shape.at_least, people)


def _combination(
    modes: tuple[str, ...], at_least: int | None, people: Population
) -> tuple[np.ndarray, str]:
    needed = at_least or len(modes)
    if needed > len(modes):
        raise InputError(f"at_least cannot be {needed}: there are {len(modes)} factors")
    met, conditions = np.zeros(people.shape), []
    for name, mode, levels in zip(people.loci, modes, np.indices(people.shape), strict=True):
        sign, level = _MODES[mode]
        if mode == "recessive":
            level = levels.max()  # for an exposure, its highest level
        met += levels >= level if sign == ">=" else levels == level
        conditions.append(f"{name}{sign}{level}")
    if needed == len(modes):
        return met == needed, f"1 if {' & '.join(conditions)}, else 0"
    return met >= needed, f"1 with at least {needed} of {', '.join(conditions)}, else 0"


def _li_reich(number: int, people: Population) -> tuple[np.ndarray, str]:
    """Li and Reich 2000, Hum Hered 50:334: the table, row by row, is the number in binary."""
    if people.shape != (3, 3):
        raise InputError("Li and Reich's patterns are for two factors of three levels")
    if not 1 <= number <= 510:
        raise InputError(f"Li and Reich's patterns with an effect are M1 to M510, not M{number}")
    digits = f"{number:09b}"
    score = np.array(list(digits), dtype=int).reshape(3, 3)
    return score, f"{digits[:3]} / {digits[3:6]} / {digits[6:]}, row by row"


def _on_scale(score: np.ndarray, scale: Scale, shape: Shape) -> np.ndarray:
    score = score.astype(float)
    top = max(score.max(), 1)
    if scale == "risk":
        slope = (TOP_RATIO - 1) / top if shape.effect is None else shape.effect - 1
        if slope * top < -1 - SLACK:
            raise Infeasible(
                f"effect {shape.effect:g} makes a risk negative; it must be at least "
                f"{1 - 1 / top:.4g} on this scale"
            )
        return shape.baseline * (1 + slope * score).clip(min=0)
    slope = np.log(TOP_RATIO) / top if shape.effect is None else np.log(shape.effect)
    baseline = shape.baseline / (1 - shape.baseline) if scale == "logit" else shape.baseline
    values: np.ndarray = np.log(baseline) + slope * score
    return values
