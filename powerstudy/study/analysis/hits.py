"""The sets of factors that deserve a closer look, each described in full."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.study.analysis import effects
from powerstudy.study.analysis.effects import Cell, Estimate
from powerstudy.study.analysis.interaction import (
    MAX_ORDER,
    InteractionTests,
    PairResult,
    beyond_main_effects,
)
from powerstudy.study.analysis.methods import MethodResult

MAX_CELLS = 300
_SINGLES_PER_METHOD = 3
_CORRELATED = 0.2


@dataclass(frozen=True)
class Hit:
    """A set of factors, among the people who have all of its calls.

    Attributes:
        levels: The names of each factor's levels.
        found_by: The methods and scans that put it forward.
        significant: Whether any of those is, after all adjustments.
        inspected: Whether the user asked for it.
        effects: For one SNP, its genetic models. For more, the high cells against the low, and
            for a pair the effects of carriers, with RERI.
        nominal_p: Of the test of any interaction beyond main effects, on `df` degrees of freedom.
        adjusted_p: Of the test that all of its factors interact, allowing for the search.
        r2: The largest squared correlation between two of its SNPs.
        correlated: Whether that is large enough to mimic an interaction.
    """

    factors: tuple[str, ...]
    levels: list[list[str]]
    found_by: list[str]
    significant: bool
    inspected: bool
    people: int
    cells: list[Cell]
    sparse_cells: int
    effects: dict[str, Estimate | None]
    nominal_p: float | None = None
    df: int | None = None
    adjusted_p: float | None = None
    r2: float | None = None
    correlated: bool = False


def can_describe(data: Dataset, names: Sequence[str]) -> bool:
    """Whether a set is small enough for a table of its cells."""
    return 0 < len(names) <= MAX_ORDER and data.levels[data.columns(names)].prod() <= MAX_CELLS


def collect_hits(
    tests: InteractionTests,
    methods: Sequence[MethodResult],
    pairs: Sequence[PairResult],
    inspected: Sequence[tuple[str, ...]],
    level_names: Mapping[str, list[str]],
    alpha: float,
) -> list[Hit]:
    """Describe the user's sets, then the significant ones, then each method's best candidate."""
    data = tests.data
    asked = [*inspected, *((name,) for names in inspected for name in names)]
    sources: dict[frozenset[str], list[tuple[str, bool]]] = {frozenset(s): [] for s in asked}
    order = {frozenset(names): names for names in asked}
    for names, source, significant in _candidates(data, methods, pairs, alpha):
        order.setdefault(
            frozenset(names), tuple(data.names[c] for c in np.sort(data.columns(names)))
        )
        sources.setdefault(frozenset(names), []).append((source, significant))
    hits = []
    for key, found in sources.items():
        few = data.subset(snps=order[key])
        few = few.subset(effects.cells_of(few) >= 0)
        if len(few) < 2 or np.ptp(few.outcome) == 0:
            continue
        cells = effects.cell_table(few)
        interaction = _interaction(few, tests) if len(key) > 1 else {}
        hits.append(
            Hit(
                factors=few.names,
                levels=[_level_names(few, column, level_names) for column in range(len(key))],
                found_by=[source for source, _ in found],
                significant=any(passed for _, passed in found)
                or interaction.get("adjusted_p", 1) <= alpha,
                inspected=key in map(frozenset, asked),
                people=len(few),
                cells=cells,
                sparse_cells=sum(cell.sparse for cell in cells),
                effects=_effects(few, cells),
                **interaction,
            )
        )
    return sorted(hits, key=lambda h: (not h.inspected, not h.significant, -len(h.found_by)))


def _candidates(
    data: Dataset, methods: Sequence[MethodResult], pairs: Sequence[PairResult], alpha: float
) -> Iterator[tuple[tuple[str, ...], str, bool]]:
    """Yield each set with the method that chose it, and whether that method is significant."""
    shown: set[str] = set()
    for method in sorted(methods, key=lambda method: not method.joint):
        if method.joint and can_describe(data, method.selected):
            shown.update(method.selected if method.significant else ())
            yield method.selected, method.label, method.significant
            continue
        # The method lists SNPs, not a combination; one within a significant set is shown there.
        singles = method.selected[: _SINGLES_PER_METHOD if method.significant else 1]
        for name in singles or tuple(method.scores)[:1]:
            if name not in shown or any(other.selected == (name,) for other in methods):
                yield (name,), method.label, method.significant
    for place, pair in enumerate(pairs):
        if pair.adjusted_p <= alpha or place == 0 or pair.scan != pairs[place - 1].scan:
            yield pair.factors, pair.scan, pair.adjusted_p <= alpha


def _effects(few: Dataset, cells: list[Cell]) -> dict[str, Estimate | None]:
    if len(few.names) == 1:
        return effects.genetic_models(few) if few.is_snp[0] else {}
    high = np.array([cell.high for cell in cells])[effects.cells_of(few)]
    pooled = effects.contrast(few, high)
    # The cells were pooled by their outcome, so a p-value would mean nothing.
    result = {"high against low": pooled and Estimate(pooled.value, pooled.low, pooled.high)}
    return result | effects.carrier_effects(few) if len(few.names) == 2 else result


def _interaction(few: Dataset, tests: InteractionTests) -> dict:
    test = beyond_main_effects(few)
    snps = few.genotypes[:, few.is_snp & (np.ptp(few.genotypes, axis=0) > 0)]
    r2 = float((np.triu(np.corrcoef(snps.T), 1) ** 2).max()) if snps.shape[1] > 1 else None
    return {
        "nominal_p": test.p_value,
        "df": test.df,
        "adjusted_p": tests.adjusted_p(few),
        "r2": r2,
        "correlated": (r2 or 0) > _CORRELATED,
    }


def _level_names(few: Dataset, column: int, exposures: Mapping[str, list[str]]) -> list[str]:
    minor, major = few.alleles[column] if few.alleles else ("", "")
    if minor and major and len(minor + major) <= 8:
        mark = "" if len(minor + major) == 2 and (minor + major).isalpha() else "/"
        return [major + mark + major, major + mark + minor, minor + mark + minor]
    return exposures.get(few.names[column], [str(level) for level in range(few.levels[column])])
