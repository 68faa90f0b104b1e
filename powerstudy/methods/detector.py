"""A method with its options, and what every method shares: checks, filters and permutations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from powerstudy.dataset import Dataset, Shape
from powerstudy.errors import InputError, inside
from powerstudy.finding import NO_ASSOCIATION, Finding
from powerstudy.fingerprint import source_digest
from powerstudy.kernels.threads import spread
from powerstudy.methods.pipeline import Filter, behind_filters
from powerstudy.methods.registry import Input, Method, get_method, method_names
from powerstudy.resampling.imputation import impute
from powerstudy.resampling.permutations import permutation_p_value, permuted
from powerstudy.settings import Count, Seed, build, changed, convert, with_keys

OWN_CODE = {"function": "python", "command": "command", "estimator": "sklearn"}
"""The keys that name a user's own code, and the method that each implies."""


@dataclass(frozen=True)
class Shared:
    """The options that any method accepts, besides `filter`.

    Attributes:
        permutations: Repeat the whole search on this many permuted outcomes, for a p-value.
        select: Select this many of the best-scoring SNPs, in place of the method's own choice.
    """

    permutations: Annotated[int, Meta(ge=0, le=10**6)] = 0
    select: Count | None = None


@dataclass(frozen=True)
class Detector:
    """A method that is ready to run. With `filters`, `method` already includes them."""

    method: Method
    options: Any
    shared: Shared = Shared()
    filters: tuple[Filter, ...] = ()

    @classmethod
    def named(cls, name: str, settings: Mapping[str, Any] | None) -> "Detector":
        """Check a user's settings. `use` names the method when `name` is only a label."""
        method = _method(name, settings)
        shared_keys = [field.name for field in fields(Shared)]
        own_keys = [field.name for field in fields(method.options)]
        with inside(name):
            given = with_keys(settings or {}, option_names(name, settings))
            shared = build(Shared, {key: given[key] for key in shared_keys if key in given})
            options: Any = build(
                method.options, {key: given[key] for key in own_keys if key in given}
            )
            if shared.select and "scores" not in method.gives:
                raise InputError("select needs a method that ranks SNPs")
            with inside("filter"):
                filters = _filters(given.get("filter"))
        if filters:
            method = behind_filters(filters, cls(method, options))
        return cls(method, options, shared, filters)

    @property
    def gives(self) -> set[str]:
        """The outputs that its findings hold."""
        asked = {"p_value": self.shared.permutations, "selected": self.shared.select}
        return {*self.method.gives, *(output for output, wanted in asked.items() if wanted)}

    @property
    def null(self) -> str:
        """The hypothesis that its p-value tests. A permutation removes main effects too."""
        return NO_ASSOCIATION if self.shared.permutations else self.method.null

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides its findings, apart from the data and the seed."""
        method = self.method
        return {
            "method": method.name,
            "options": changed(self.options) | changed(self.shared),
            "code": source_digest(__name__, f"powerstudy.methods.{method.name}"),
            "own code": method.fingerprint and method.fingerprint(self.options),
            "filters": [[step.ranker.identity, step.keep] for step in self.filters],
        }

    def check(self, shape: Shape) -> None:
        """Refuse data of a kind or size that this detector cannot analyse."""
        needs: list[tuple[Input, object, str]] = [
            ("binary", not shape.quantitative, "analyse cases and controls"),
            ("quantitative", shape.quantitative, "analyse a quantitative trait"),
            ("exposures", shape.exposures, "search exposures"),
            ("covariates", shape.covariates, "adjust for covariates"),
        ]
        wanted = {need for need, present, _ in needs if present}
        for need, _, words in needs:
            if need in wanted - self.method.takes:
                others = [get_method(name) for name in method_names()]
                fit = ", ".join(m.name for m in others if wanted <= m.takes and not m.external)
                raise InputError(f"{self.method.name} cannot {words}; these methods can: {fit}")
        if not shape.quantitative and 0 in (shape.cases, shape.controls):
            raise InputError(f"the data have no {'controls' if shape.cases else 'cases'}")
        if self.method.check:
            with inside(self.method.name):
                self.method.check(shape, self.options)

    def run(self, data: Dataset, rng: np.random.Generator) -> Finding:
        """Analyse data that have passed `check`."""
        data = self.prepared(data, rng)
        finding = self.method.run(data, self.options, rng)
        changes: dict[str, Any] = {}
        if self.shared.permutations or not self.method.external:  # users state their own
            changes["null"] = self.null
        details = finding.details
        if self.shared.select and finding.scores is not None:
            best = np.argsort(-finding.scores, kind="stable")[: self.shared.select]
            changes["selected"] = tuple(data.names[column] for column in best)
            details = {key: value for key, value in details.items() if key != "ranks_only"}
        if finding.predict:
            changes["predict"] = partial(self._predict, finding.predict, data.names, data.levels)
        if self.shared.permutations and finding.statistic is not None:
            null = self._null_statistics(data, rng)
            changes["p_value"] = permutation_p_value(finding.statistic, null)
            details = {**details, "null_statistics": null}
        return replace(finding, details=details, **changes)

    def prepared(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        """The data as the method is to see them. This never looks at the outcome."""
        return impute(data, rng) if self.method.missing == "imputed" else data

    def statistic(self, data: Dataset, rng: np.random.Generator) -> float:
        """Repeat the whole search on `prepared` data, for its statistic alone."""
        if self.method.statistic:
            return self.method.statistic(data, self.options, rng)
        statistic = self.method.run(data, self.options, rng).statistic
        return -np.inf if statistic is None else statistic

    def _predict(
        self,
        predict: Callable[[Dataset], np.ndarray],
        names: tuple[str, ...],
        levels: np.ndarray,
        people: Dataset,
    ) -> np.ndarray:
        """Show `predict` new people as it saw the old: the same columns, in the same order."""
        if people.names != names:
            with inside("predict needs the factors that were analysed"):
                people = people.subset(snps=names)
        if people.levels is not levels and not np.array_equal(people.levels, levels):
            raise InputError("predict needs the factors that were analysed, with the same levels")
        if people.has_missing:
            people = self.prepared(people, np.random.default_rng(0))
        return predict(people)

    def _null_statistics(self, data: Dataset, rng: np.random.Generator) -> np.ndarray:
        root = int(rng.integers(2**63))

        def one(number: int) -> float:
            stream = np.random.default_rng([root, number])
            return self.statistic(permuted(data, stream), stream)

        return np.array(spread(one, range(self.shared.permutations)))


def detect(method: str, data: Dataset, /, *, seed: int | None = None, **options: Any) -> Finding:
    """Run one method on one dataset.

    Args:
        method: A name from `powerstudy list methods`.
        data: The people to analyse.
        seed: Makes folds, imputation and permutations repeatable.
        options: The method's own, and `permutations`, `filter` and `select`.

    >>> finding = detect("mdr", data, seed=1, max_order=3, permutations=999)  # doctest: +SKIP
    """
    if not isinstance(data, Dataset):
        raise InputError(f"data must be a Dataset, not a {type(data).__name__}")
    detector = Detector.named(method, options)
    detector.check(data.shape)
    return detector.run(data, np.random.default_rng(convert("seed", seed, Seed | None)))


def option_names(name: str, settings: Mapping[str, Any] | None) -> list[str]:
    """Every key that the settings of this detector may hold."""
    own = fields(_method(name, settings).options)
    return [*(field.name for field in (*own, *fields(Shared))), "filter", "use"]


def _method(name: str, settings: Mapping[str, Any] | None) -> Method:
    with inside(name):
        given = _lower_case(settings or {})
    implied = next((OWN_CODE[key] for key in OWN_CODE if key in given), name)
    return get_method(given.get("use", implied))


def _lower_case(settings: Any) -> dict[str, Any]:
    if not isinstance(settings, Mapping):
        raise InputError(f"expected options as `key: value` pairs, found {settings!r}")
    return with_keys(settings, [str(key).strip().lower() for key in settings])


def _filters(settings: Any) -> tuple[Filter, ...]:
    filters = []
    for step in settings if isinstance(settings, list | tuple) else [settings] if settings else []:
        given = _lower_case(step)
        if "keep" not in given or not given.keys() & {"use", *OWN_CODE}:
            raise InputError("name a method and how many SNPs to keep: {use: multisurf, keep: 20}")
        keep = convert("keep", given.pop("keep"), Count)
        ranker = Detector.named(str(given.get("use", "filter")), given)
        if "scores" not in ranker.gives:
            raise InputError(f"{ranker.method.name} does not rank SNPs")
        filters.append(Filter(ranker, keep))
    return tuple(filters)
