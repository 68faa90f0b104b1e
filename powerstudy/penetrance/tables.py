"""Tables as people write them: lists within lists, the first locus outermost."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerstudy.errors import InputError
from powerstudy.penetrance.population import Population


def cells(table: Any, people: Population, read: Callable[[str, Any], Any]) -> list[Any]:
    """Check a table's shape, and return `read(place, value)` of each cell, last locus fastest."""
    rows = [("", table)]
    for name, levels in zip(people.loci, people.shape, strict=True):
        for place, row in rows:
            if not isinstance(row, list) or len(row) != levels:
                found = f"has {len(row)} entries" if isinstance(row, list) else f"is {row!r:.40}"
                raise InputError(
                    f"{f'the row for {place}' if place else 'the table'} {found}; "
                    f"it needs a list of {levels}, one for each level of {name}"
                )
        rows = [
            (f"{place}{', ' if place else ''}{name}={level}", item)
            for place, row in rows
            for level, item in enumerate(row)
        ]
    if isinstance(rows[0][1], list):
        raise InputError(f"the table has more axes than the loci {', '.join(people.loci)}")
    return [read(f"the cell {place}", value) for place, value in rows]


def numbers(table: Any, people: Population, low: float, high: float) -> np.ndarray:
    """Return a table of numbers within these bounds as an array."""

    def read(place: str, value: Any) -> float:
        try:
            if not isinstance(value, bool) and low <= float(value) <= high:
                return float(value)
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"{place} is {value!r:.40}; it must be a number in [{low:g}, {high:g}]")

    return np.reshape(cells(table, people, read), people.shape)
