"""Tables of formulas in two unknowns, as in Toxo (Ponte-Fernández et al. 2020).

Given one target, the highest penetrance is set to 1, as Toxo does. Given both, both are met.
"""

import ast
import operator
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from powerstudy.errors import Infeasible, InputError, inside
from powerstudy.penetrance.population import Population
from powerstudy.penetrance.tables import cells
from powerstudy.penetrance.targets import at_maf, at_most, heritability_of, out_of_reach, root

MAX_LENGTH = 200
MAX_TOTAL_LENGTH = 5_000

Formula = Callable[[dict[str, np.float64]], Any]
Path = Callable[[float], np.ndarray]

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LOGS = np.r_[-16:-8:2, -8:8:0.5, 8:41:4]  # where to look for the second unknown
_EXACT = 1e-9


class Formulas:
    """A table of formulas. They are parsed and interpreted here, never run as code."""

    def __init__(self, table: Any, people: Population) -> None:
        self.people = people
        distinct, self._cell = np.unique(cells(table, people, _text), return_inverse=True)
        if sum(map(len, distinct)) > MAX_TOTAL_LENGTH:
            raise InputError(f"the formulas pass the limit of {MAX_TOTAL_LENGTH:,} characters")
        names: set[str] = set()
        self._formulas = [parse(str(text), names) for text in distinct]
        self.names = sorted(names)
        if len(names) != 2:
            found = ", ".join(self.names[:10]) or "none"
            raise InputError(f"the formulas need exactly two unknowns; found {found}")
        self._weights = np.bincount(self._cell, people.frequencies.ravel())

    def solve(self, prevalence: float | None, heritability: float | None) -> np.ndarray:
        """The penetrance table that meets the targets."""
        with np.errstate(all="ignore"):
            if prevalence is not None and heritability is not None:
                risks = self._both(prevalence, heritability)
            elif prevalence is not None:
                risks = self._one("prevalence", self._prevalence, prevalence)
            elif heritability is not None:
                risks = self._one("heritability", self._heritability, heritability)
            else:
                raise InputError("formulas have unknowns: give heritability, prevalence or both")
        return risks[self._cell].reshape(self.people.shape).clip(0, 1)

    def _one(self, name: str, measure: Callable[[np.ndarray], float], wanted: float) -> np.ndarray:
        found, seen = _first(self._holding(np.max, 1), measure, wanted)
        if found is None:
            raise Infeasible(
                f"{name} {wanted:g} is out of reach at {at_maf(self.people)} with a highest "
                f"penetrance of 1; these formulas allow {min(seen):.3g} to {max(seen):.3g}. "
                "Give both targets to free the highest penetrance"
            )
        return found

    def _both(self, prevalence: float, heritability: float) -> np.ndarray:
        if heritability == 0:
            return np.full(self._weights.size, prevalence)
        path = self._holding(self._prevalence, prevalence)
        found, seen = _first(path, self._heritability, heritability)
        if found is None:
            edge = _first(path, np.max, 1)[0]
            limit = at_most(max(seen) if edge is None else self._heritability(edge))
            reachable = f"these formulas allow {limit}"
            raise out_of_reach(heritability, prevalence, self.people, reachable)
        return found

    def _holding(self, measure: Callable[[np.ndarray], float], value: float) -> Path:
        """The risks given the second unknown's log, with the first keeping `measure` fixed."""

        def path(second: float) -> np.ndarray:
            def excess(first: float) -> float:
                ratio = np.nan_to_num(measure(self._risks(first, second)) / value, nan=1e300)
                return float(np.log(np.clip(ratio, 1e-300, 1e300)))

            if excess(-600) * excess(50) > 0:
                return np.full(self._weights.size, np.nan)
            first = root(excess, -600, 50)
            return self._risks(first, second) * (1 if abs(excess(first)) < _EXACT else np.nan)

        return path

    def _risks(self, *logs: float) -> np.ndarray:
        values = dict(zip(self.names, np.exp(logs), strict=True))
        return np.array([formula(values) for formula in self._formulas])

    def _prevalence(self, risks: np.ndarray) -> float:
        return float(self._weights @ risks)

    def _heritability(self, risks: np.ndarray) -> float:
        return heritability_of(risks, self._weights)


def parse(text: str, names: set[str]) -> Formula:
    """Return a formula as a function of its unknowns, whose names are added to `names`."""
    with inside(repr(text)):
        try:
            if re.fullmatch(r"[A-Za-z0-9_.+\-*/^() ]+", text) and not re.search(
                r"[0-9.][a-df-zA-DF-Z]|[0-9.][eE][^-+0-9]", text
            ):
                return _compiled(ast.parse(text.replace("^", "**"), mode="eval").body, names)
        except (SyntaxError, OverflowError):
            pass
        raise InputError("a formula has only numbers, two unknowns, + - * / ^ and brackets")


def _compiled(node: ast.expr, names: set[str]) -> Formula:
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            number = np.float64(value)
            return lambda values: number
        case ast.Name(id=name):
            names.add(name)
            return lambda values: values[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            only = _compiled(operand, names)
            return lambda values: _OPERATORS[type(sign)](only(values))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            first, second = _compiled(left, names), _compiled(right, names)
            return lambda values: _OPERATORS[type(sign)](first(values), second(values))
    raise SyntaxError


def _text(place: str, value: Any) -> str:
    if len(text := " ".join(str(value).split())) > MAX_LENGTH:
        raise InputError(f"{place} is longer than the limit of {MAX_LENGTH} characters")
    return text


def _first(
    path: Path, measure: Callable[[np.ndarray], float], wanted: float
) -> tuple[np.ndarray | None, list[float]]:
    """The first penetrances on a path with the wanted measure, and the measures met on the way."""

    def excess(log: float) -> float:
        risks = path(log)
        return measure(risks) - wanted if np.isfinite(risks).all() else np.nan

    seen = []
    for (low, before), (high, after) in pairwise((log, excess(log)) for log in _LOGS):
        if _valid(path(high)):
            seen.append(after + wanted)
        if before * after <= 0:
            found = path(root(lambda log: np.nan_to_num(excess(log)), low, high))
            if _valid(found) and abs(measure(found) - wanted) < _EXACT:
                return found, seen
    if not seen:
        raise Infeasible("no positive values of the unknowns give penetrances in [0, 1]")
    return None, seen


def _valid(risks: np.ndarray) -> bool:
    return bool(risks.min() >= -_EXACT and risks.max() <= 1 + _EXACT)
