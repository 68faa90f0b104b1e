"""Every built-in method: on a grid of sizes, on other inputs and folds, and on large data."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.data import MISSING, SIZES, USUAL, WIDE, Size, dataset
from benchmarks.harness import Cost, Row, measure
from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.methods.detector import detect
from powerstudy.methods.registry import Method, get_method, method_names

_PAIRS = {"min_order": 2, "max_order": 2}
_TOO_SLOW = {("pdm", 200)}
"""Methods and numbers of SNPs that would take minutes."""
_LARGE: list[tuple[str, Size, str, dict[str, Any]]] = [
    ("mdr", Size(10_000, 10_000, 1000), "", _PAIRS),
    ("mdr", Size(1000, 1000, 10_000), "", _PAIRS),
    ("mdr", WIDE, "trait", _PAIRS),
    ("mdr", Size(120, 120, 77), "", {"permutations": 1000}),
    ("mbmdr", WIDE, "", {}),
    ("cpm", WIDE, "trait", {}),
    ("rpm", WIDE, "trait", {}),
    ("boost", Size(20_000, 20_000, 1000), "", {}),
    ("boost", Size(200, 200, 10_000), "", {}),
    ("pair_logistic", Size(20_000, 20_000, 1000), "", {}),
    ("bayes", Size(20_000, 20_000, 100), "", {}),
    ("plr", WIDE, "", {}),
    ("random_forest", Size(1000, 1000, 10_000), "", {}),
    ("multisurf", Size(8000, 8000, 100), "", {}),
    ("set_association", Size(200, 200, 3000), "", {}),
    ("single_snp", Size(2000, 2000, 30_000), "", {}),
]


def rows() -> Iterator[Row]:
    """Methods run at their defaults, on cases and controls if they take them."""
    methods = built_in_methods()
    for method in methods:
        for size in SIZES:
            for missing in MISSING:
                data = dataset(size, missing, usual_kind(method))
                cost = None if (method.name, size.snps) in _TOO_SLOW else cost_of(method.name, data)
                yield Row(f"`{method.name}`", cost, case=str(size))
    for method in methods:
        yield from _variants(method)
    for name, size, kind, options in _LARGE:
        cost = cost_of(name, dataset(size, kind=kind), **options)
        yield Row(described(name, size, options) + f", {kind}" * bool(kind), cost)


def described(name: str, size: Size, options: dict[str, Any]) -> str:
    """An analysis in a few words."""
    said = ["pairs"] if options == _PAIRS else [f"`{k}={value}`" for k, value in options.items()]
    return ", ".join([f"`{name}`", str(size), *said])


def cost_of(name: str, data: Dataset, **options: Any) -> Cost:
    """One analysis, after the same on a little of the data to compile it."""
    part = data.subset(slice(None, None, max(1, len(data) // 100)), slice(-6, None))
    work = partial(detect, name, seed=1, **options)
    return measure(partial(work, data), warm_up=partial(work, part))


def built_in_methods() -> list[Method]:
    """All but those that run a user's code, which the `startup` suite times."""
    return [method for method in map(get_method, method_names()) if not method.external]


def usual_kind(method: Method) -> str:
    """The `kind` of dataset that a method is meant for."""
    if "binary" not in method.takes:
        return "trait"
    return "matched" if method.name == "conditional_logistic" else ""


def _variants(method: Method) -> Iterator[Row]:
    """At the usual size. A method that refuses an input, or has no such option, gets no time."""
    kind = usual_kind(method)
    usual = dataset(USUAL, kind=kind)
    deeper = "max_terms" if method.name == "plr" else "max_order"
    changes = {
        "A trait": (dataset(USUAL, kind="trait"), {}),
        "2 covariates": (dataset(USUAL, kind=f"{kind} covariates"), {}),
        "2 exposures": (dataset(USUAL, kind=f"{kind} exposures"), {}),
        "5 folds": (usual, {"folds": 5}),
        "20 folds": (usual, {"folds": 20}),
        "Order 4": (usual, {deeper: 4}),
    }
    for case, (data, options) in changes.items():
        try:
            yield Row(f"`{method.name}`", cost_of(method.name, data, **options), case=case)
        except InputError:
            yield Row(f"`{method.name}`", None, case=case)
