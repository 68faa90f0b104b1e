"""A finished result as plain rows, for the tables and figures to draw on."""

import json
from functools import cached_property
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np

from powerstudy.variables import COMPARISONS, CONTEXT, RANKING, SCORES, VARIABLES

if TYPE_CHECKING:
    import xarray as xr

Row = dict[str, Any]


class View:
    """A whole result, with its scenario dimensions flattened.

    Attributes:
        dims: The scenario dimensions, `model` first.
        places: The coordinates of each scenario.
    """

    def __init__(self, result: "xr.Dataset") -> None:
        self.result = result
        self.record = json.loads(result.attrs["record"])
        self.experiment = self.record["experiment"]
        self.coords: dict[str, list[Any]] = self.record["coords"]
        self.dims = list(self.coords)
        self.detectors = list(self.record["methods"])
        self.places = [
            dict(zip(self.dims, at, strict=True)) for at in product(*self.coords.values())
        ]

    def array(self, name: str) -> np.ndarray:
        """A variable with one leading axis of scenarios."""
        values = self.result[name].values
        return values.reshape(len(self.places), *values.shape[len(self.dims) :])

    def place_in_words(self, row: Row) -> str:
        """The scenario of a row, as in `he2009/two_locus_1, maf 0.5`."""
        return ", ".join([row["model"], *(f"{dim} {row[dim]}" for dim in self.dims[1:])])

    @cached_property
    def cells(self) -> list[Row]:
        """A row per scenario and method."""
        per_cell, per_scenario = self._lists(SCORES | CONTEXT, 1), self._lists(CONTEXT, 0)
        return [
            {**place, "detector": label}
            | {name: values[s][d] for name, values in per_cell.items()}
            | {name: values[s] for name, values in per_scenario.items()}
            for s, place in enumerate(self.places)
            for d, label in enumerate(self.detectors)
        ]

    @cached_property
    def pairs(self) -> list[Row]:
        """A row per scenario and pair of methods that share any replicate."""
        per_pair, per_scenario = self._lists(COMPARISONS, 2), self._lists(COMPARISONS, 0)
        return [
            {**place, "detector": first, "rival": second}
            | {name: values[s][a][b] for name, values in per_pair.items()}
            | {name: values[s] for name, values in per_scenario.items()}
            for s, place in enumerate(self.places)
            for (a, first), (b, second) in combinations(enumerate(self.detectors), 2)
            if any(per_pair[name][s][a][b] for name in ("pairs", "error_pairs", "true_error_pairs"))
        ]

    @cached_property
    def ranking(self) -> list[Row]:
        """A row per ranked method, best first."""
        rows = [
            {"detector": label} | {name: self.result[name].values[d].item() for name in RANKING}
            for d, label in enumerate(self.detectors)
        ]
        ranked = [row for row in rows if row["ranked_scenarios"]]
        return sorted(ranked, key=lambda row: -row["mean_power"])

    @cached_property
    def published(self) -> list[Row]:
        """A row per published statement."""
        return list(json.loads(self.result.attrs.get("published", "[]")))

    def _lists(self, names: Any, depth: int) -> dict[str, Any]:
        dims = ("detector", "rival")[:depth]
        return {
            name: self.array(name).tolist()
            for name in names
            if VARIABLES[name].dims == dims and name in self.result
        }
