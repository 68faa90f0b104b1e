"""Published values that an experiment carries, and whether a result agrees with them.

A published power is one draw from a small study. It agrees if it lies within the central 95% of
what a study of that size would show, given our replicates.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from powerstudy.errors import InputError
from powerstudy.penetrance.model import Model
from powerstudy.settings import Positive, Probability

if TYPE_CHECKING:
    import xarray as xr

TAIL = 0.025


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One published statement. It has exactly one of `power`, `over` and `property`.

    Attributes:
        at: The model, and the value of any grid axis; a list makes one statement of each value.
        kind: Whether the paper `stated` it, or it is `inferred` from what the paper states.
        says: The paper's wording, where a number only interprets it.
        detector: The method that `power` or `over` is about.
        power: A value, or a range `[low, high]`.
        over: A rival that the detector leads.
        p: The p-value of that lead (unpaired, with Yates's correction), or a range for it.
        either_way: The paper gives the p-value, but not which of the two leads.
        property: An exact property of the model, given as `value` to within one `unit`.
        loci: The loci from which `best_error` is attained; all by default.
    """

    at: dict[str, Any]
    kind: Literal["stated", "inferred"] = "stated"
    says: str = ""
    detector: str | tuple[str, ...] = ()
    power: Probability | tuple[Probability, ...] | None = None
    over: str | None = None
    p: Probability | tuple[Probability, ...] | None = None
    either_way: bool = False
    property: Literal["prevalence", "heritability", "best_error"] | None = None
    value: float | None = None
    unit: Positive = 0.01
    loci: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if sum(part is not None for part in (self.power, self.over, self.property)) != 1:
            raise InputError("each value needs exactly one of power, over and property")
        if self.value is None if self.property else not self.detector:
            raise InputError("a property needs a value; power and over need a detector")
        for bounds in (self.power, self.p):
            if isinstance(bounds, tuple) and (len(bounds) != 2 or bounds[0] > bounds[1]):
                raise InputError(f"a range is [low, high], not {list(bounds)}")


@dataclass(frozen=True, kw_only=True)
class Published:
    """What a paper reports, and the number of replicates behind each of its powers."""

    source: str
    replicates: Annotated[int, Meta(ge=1, le=2000)]
    values: tuple[Claim, ...]


def compare_published(
    published: Published, result: "xr.Dataset", record: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """Return a row for each statement about a scenario and methods that the result holds."""
    coords, labels = record["coords"], list(record["methods"])
    counts = result.n.values.reshape(-1, len(labels))
    powers = result.power.values.reshape(counts.shape)
    places = [
        {dim: coords[dim][i] for dim, i in zip(coords, index, strict=True)}
        for index in np.ndindex(*map(len, coords.values()))
    ]
    rows = []
    for claim in published.values:
        for place, scenario, power, n in zip(
            places, record["scenarios"], powers, counts, strict=True
        ):
            if "facts" not in scenario or not _concerns(claim, place, record["experiment"]):
                continue
            ours = {k: (p, m) for k, p, m in zip(labels, power, n, strict=True) if np.isfinite(p)}
            model = record["models"][scenario["model"]][scenario["table"]]
            for row in _rows(claim, ours, model, published.replicates):
                rows.append({**place, **row, "kind": claim.kind, "says": claim.says})
    return rows


def _concerns(claim: Claim, place: Mapping[str, Any], experiment: Mapping[str, Any]) -> bool:
    settings = {**experiment["model"], **experiment["design"], **place}
    return all(
        settings.get(key) in (wanted if isinstance(wanted, list) else [wanted])
        for key, wanted in claim.at.items()
    )


def _rows(
    claim: Claim, ours: Mapping[str, tuple[float, int]], model: Mapping[str, Any], size: int
) -> list[dict[str, Any]]:
    if claim.property:
        return [_property(claim, Model.from_record(model))]
    labels = [claim.detector] if isinstance(claim.detector, str) else claim.detector
    known = [label for label in labels if label in ours]
    if claim.power is not None:
        return [_power(claim.power, label, *ours[label], size) for label in known]
    return [_lead(claim, label, ours, size) for label in known if claim.over in ours]


def _property(claim: Claim, model: Model) -> dict[str, Any]:
    name = str(claim.property)
    value = model.best_error(claim.loci) if name == "best_error" else getattr(model, name)
    return {
        "quantity": name.replace("_", " ")
        + (f" from {', '.join(claim.loci)}" if claim.loci else ""),
        "published": f"{claim.value:g}",
        "computed": f"{value:.4f}",
        "expected": f"± {claim.unit:g}",
        "agrees": bool(abs(value - (claim.value or 0)) <= claim.unit),
    }


def _power(stated: Any, label: str, power: float, n: int, size: int) -> dict[str, Any]:
    low, high = stated if isinstance(stated, tuple) else (stated, stated)
    values, chances = np.arange(size + 1) / size, _predictive(power, n, size)
    return {
        "quantity": f"power of {label}",
        "published": _range(low, high),
        "computed": f"{power:.3f}",
        "expected": _range(*_central(values, chances)),
        "agrees": _plausible(values, chances, low - 0.5 / size, high + 0.5 / size),
    }


def _lead(claim: Claim, label: str, ours: Mapping[str, Any], size: int) -> dict[str, Any]:
    from scipy.special import chdtri

    from powerstudy.scoring.significance import yates_statistic

    rival = str(claim.over)
    first, second = np.ogrid[: size + 1, : size + 1]
    chances = np.outer(
        *(_predictive(ours[name][0], ours[name][1], size) for name in (label, rival))
    )
    # The half lets a lead of one replicate, which Yates's correction erases, keep its sign.
    evidence = np.sign(first - second) * (yates_statistic(first, size, second, size) + 0.5)
    low, high = claim.p if isinstance(claim.p, tuple) else (claim.p or 0, claim.p or 1)
    least, most = chdtri(1, min(1, high * 1.01)) + 0.5, chdtri(1, low * 0.99) + 0.5
    if claim.either_way:
        evidence, least = np.abs(evidence), least * (high < 1)
    wording = [] if claim.either_way else [f"{label} leads"]
    if claim.p is not None:
        wording.append(f"p = {high:g}" if low == high else f"p {_range(low, high)}")
    return {
        "quantity": f"power of {label} less {rival}",
        "published": ", ".join(wording),
        "computed": f"{ours[label][0] - ours[rival][0]:+.3f}",
        "expected": "{:+.2f} to {:+.2f}".format(*_central((first - second) / size, chances)),
        "agrees": _plausible(evidence, chances, least, most),
    }


def _predictive(power: float, n: int, size: int) -> np.ndarray:
    """The chance of each count in a study of `size`: beta-binomial, under Jeffreys's prior."""
    from scipy.special import betaln

    k, a, b = np.arange(size + 1), power * n + 0.5, (1 - power) * n + 0.5
    return np.exp(betaln(k + a, size - k + b) - betaln(a, b) - betaln(k + 1, size - k + 1)) / (
        size + 1
    )


def _central(values: np.ndarray, chances: np.ndarray) -> np.ndarray:
    tails = [TAIL, 1 - TAIL]
    return np.quantile(values.ravel(), tails, weights=chances.ravel(), method="inverted_cdf")


def _plausible(values: np.ndarray, chances: np.ndarray, low: float, high: float) -> bool:
    least, most = _central(values, chances)
    return bool(low <= most and least <= high)


def _range(low: float, high: float) -> str:
    if low == high:
        return f"{low:g}"
    return f"≤ {high:g}" if low == 0 else f"≥ {low:g}" if high == 1 else f"{low:g} to {high:g}"
