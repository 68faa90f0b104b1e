"""The answer to a question of size, and its paragraph for a grant."""

import math
from dataclasses import dataclass, fields
from importlib.metadata import version
from typing import Any, NamedTuple

from powerstudy.errors import Infeasible
from powerstudy.methods.detector import OWN_CODE, Detector
from powerstudy.penetrance.model import Model
from powerstudy.scoring.analytic import SPARSE
from powerstudy.scoring.rules import Scoring
from powerstudy.settings import changed, plain
from powerstudy.simulation.design import Design
from powerstudy.study.size.search import Point
from powerstudy.words import counted


class OutOfReach(Infeasible):
    """No size, or no effect, gives the target power. `curve` holds what was simulated."""

    def __init__(
        self, message: str, best_power: float = 0.0, curve: tuple[Point, ...] = ()
    ) -> None:
        super().__init__(message)
        self.best_power, self.curve = best_power, curve


class Analytic(NamedTuple):
    """What the formula says.

    Attributes:
        value: Its answer; None if it has none within the range.
        tests: The number of tests among which α is divided.
        smallest_cell: The fewest cases or controls expected in a cell, at the answer given.
        sparse: Whether that is too few to trust the formula.
        agrees: Whether `value` lies within the simulation's interval; None without a simulation.
        curve: Pairs of a value and its analytic power.
    """

    value: float | None
    tests: int
    smallest_cell: float
    sparse: bool
    agrees: bool | None
    curve: tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SampleSize:
    """How many people are needed, or how small an effect they can detect.

    Attributes:
        solved_for: `cases`, `people` (for a trait) or `heritability`.
        value: The answer, in that unit.
        interval: Its 95% Monte Carlo interval; None without a simulation.
        source: Whether the answer is `analytic` or from `simulation`.
        target: The power asked for.
        power: The power estimated at the answer, with `power_interval`.
        model: The model at the answer.
        design: The design at the answer.
        test: The analysis in words.
        curve: Each value that was simulated, with its power.
        fitted: The smooth curve near the answer.
        notes: What else a reader should know; they close the paragraph.
    """

    solved_for: str
    value: float
    source: str
    target: float
    power: float
    model: Model
    design: Design
    detector: Detector
    test: str
    scoring: Scoring
    seed: int
    interval: tuple[float, float] | None = None
    power_interval: tuple[float, float] | None = None
    analytic: Analytic | None = None
    curve: tuple[Point, ...] = ()
    fitted: tuple[Point, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def cases(self) -> int:
        """The cases; for a trait, half of the people, as in a design."""
        return self.design.cases

    @property
    def controls(self) -> int:
        """The controls; for a trait, the other half."""
        return self.design.controls

    @property
    def people(self) -> int:
        """Everyone."""
        return self.cases + self.controls

    @property
    def heritability(self) -> float:
        """The share of the outcome's variance that the model explains, on the observed scale."""
        return self.value if self.solved_for == "heritability" else self.model.heritability

    @property
    def odds_ratio(self) -> float | None:
        """Of the cells at or above the prevalence against the rest; None for a trait."""
        return self.model.odds_ratio

    @property
    def success(self) -> str:
        """The name of the success rule that was used."""
        return self.scoring.success

    @property
    def alpha(self) -> float | None:
        """The level of significance, or None if success does not depend on one."""
        if self.success == "significant" or self.analytic:
            return self.scoring.alpha
        return None

    @property
    def replicates(self) -> int:
        """The number of datasets simulated."""
        return sum(point.replicates for point in self.curve)

    @property
    def headline(self) -> str:
        """The answer in one line."""
        if self.solved_for == "heritability":
            answer = f"Heritability {self.value:g} is detected with {percent(self.target)} power "
            answer += f"in {_sample(self)}"
        else:
            answer = f"{_sample(self)} give {percent(self.target)} power"
        if self.interval is None or self.interval[0] == self.interval[1]:
            return answer
        low, high = self.interval
        unit = "" if self.solved_for == "heritability" else f" {self.solved_for}"
        return f"{answer} (95% Monte Carlo interval {low:,.12g} to {high:,.12g}{unit})"

    @property
    def paragraph(self) -> str:
        """The model, the test, the rule, α and the answer, in words fit for a grant."""
        parts = _model(self), _analysis(self), _rule(self), f"{self.headline}.", _basis(self)
        text = " ".join([*parts, *self.notes])
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())

    def record(self) -> dict[str, Any]:
        """The answer as values that JSON can hold."""
        names = (
            "solved_for value interval source cases controls people heritability odds_ratio target "
            "power power_interval test success alpha seed replicates notes headline paragraph"
        )
        record = {name: plain(getattr(self, name)) for name in names.split()}
        if self.model.quantitative:
            record |= {"cases": None, "controls": None}
        if self.odds_ratio == math.inf:
            record["odds_ratio"] = None
        return record | {
            "method": self.detector.method.name,
            "options": _options(self.detector),
            "scoring": {item.name: getattr(self.scoring, item.name) for item in fields(Scoring)},
            "design": changed(self.design),
            "model": self.model.record(),
            "analytic": self.analytic and plain(self.analytic._asdict()),
            "curve": [point._asdict() for point in self.curve],
            "fitted": [point._asdict() for point in self.fitted],
            "version": version("powerstudy"),
        }

    def __repr__(self) -> str:
        return f"SampleSize({self.headline}; {self.detector.method.name}, rule {self.success})"

    def __str__(self) -> str:
        return self.paragraph


def percent(share: float) -> str:
    """A share as a percentage, without needless decimals."""
    return f"{100 * share:.3g}%"


def amount(value: float, unknown: str) -> str:
    """A value of the unknown, with its unit."""
    return f"heritability {value:g}" if unknown == "heritability" else f"{value:,.0f} {unknown}"


def describe_method(detector: Detector) -> str:
    """A method by its name, purpose, source and options."""
    method, options = detector.method, _options(detector)
    settings = ", ".join(f"{key} {value}" for key, value in options.items())
    about = [] if method.external else [method.summary.split(";")[0], method.citation]
    steps = [
        f"{step.ranker.method.name} to keep the best {step.keep:,}" for step in detector.filters
    ]
    name = "our own method" if method.external else method.name
    return ", then ".join([*steps, f"{name} ({'; '.join(filter(None, [*about, settings]))})"])


def describe_source(detector: Detector) -> str:
    """The method that makes a test which has a formula, as a clause."""
    method = detector.method
    if getattr(detector.options, "test", None) in ("auto", "fisher"):
        return f", as in {method.name} (where Fisher's exact test stands in for χ²)"
    return f", as in {method.name} ({method.citation})" if method.citation else ""


def _options(detector: Detector) -> dict[str, Any]:
    """The options that differ from their defaults, and any that is a level of significance."""
    options = changed(detector.options) | changed(detector.shared)
    levels = {key: getattr(detector.options, key, None) for key in ("alpha", "enter", "stay")}
    options |= {key: level for key, level in levels.items() if level}
    return {key: str(value) if key in OWN_CODE else value for key, value in options.items()}


def _sample(answer: SampleSize) -> str:
    if answer.model.quantitative:
        return f"{answer.people:,} people"
    return f"{counted(answer.cases, 'case')} and {counted(answer.controls, 'control')}"


def _model(answer: SampleSize) -> str:
    model = answer.model
    mafs = [f"{maf:.3g}" for maf in model.maf if maf is not None]
    same = len(set(mafs)) == 1
    frequency = f"frequency {mafs[0]}" if same else f"frequencies {_joined(mafs)}"
    factors = [f"{counted(len(mafs), 'causal SNP')} of minor allele {frequency}"]
    for axis, name in enumerate(model.loci):
        if model.maf[axis] is None:
            shares = model.frequencies.swapaxes(0, axis)
            levels = zip(model.levels(name), shares, strict=True)
            words = ", ".join(f"{level}: {percent(share.sum())}" for level, share in levels)
            factors.append(f"the exposure {name} ({words})")
    about = f" (“{model.description.rstrip('.')}”)" if model.description else ""
    text = f"Power was calculated for the model {model.name}{about}, with {_joined(factors)}. "
    if answer.solved_for == "heritability":
        text += "All its effects were scaled together to find the smallest that is detectable. "
        text += "At that size, the factors"
    else:
        text += "Together the factors" if len(model.loci) > 1 else "The factor"
    text += (
        f" explain{'s' * text.endswith('factor')} {percent(answer.heritability)} of the variance"
    )
    if answer.odds_ratio is None:
        return f"{text} of the trait."
    odds = "infinite" if answer.odds_ratio == math.inf else f"{answer.odds_ratio:,.2f}"
    return (
        f"{text} in disease status (heritability {answer.heritability:.3g} on the observed scale, "
        f"at a prevalence of {percent(model.prevalence)}), and the odds ratio of the high-risk "
        f"against the low-risk combinations is {odds}."
    )


def _analysis(answer: SampleSize) -> str:
    design = answer.design
    tags = f"{counted(design.tags or 0, 'tag SNP')} per causal SNP at r² {design.tag_r2}"
    assumed = {
        f"genotypes resampled from {design.genotypes}": design.genotypes,
        "controls drawn from the whole population": design.population_controls,
        " on ".join(filter(None, ["matched sets", _joined(list(design.match_on))])): design.matched,
        f"{percent(design.genotyping_error)} genotyping error": design.genotyping_error,
        f"{percent(design.missing)} missing calls": design.missing,
        f"{percent(design.phenocopy)} phenocopies": design.phenocopy,
        f"{percent(design.heterogeneity)} genetic heterogeneity": design.heterogeneity,
        f"blocks of {design.ld_block} SNPs in LD at r² {design.ld_r2}": design.ld_r2,
        tags: design.tags,
        "causal SNPs that are not themselves typed": design.hide_causal,
        f"{counted(design.noise_exposures, 'exposure')} without effect": design.noise_exposures,
    }
    snps = counted(design.snps, "SNP") if design.snps else "the data"
    text = f"We will analyse {snps} by {answer.test}"
    conditions = _joined(list(filter(assumed.get, assumed)))
    return f"{text}, assuming {conditions}." if conditions else f"{text}."


def _rule(answer: SampleSize) -> str:
    if answer.analytic:
        alpha, tests = answer.scoring.alpha, answer.analytic.tests
        what = "the test of the causal factors"
        if answer.detector.method.name == "single_snp":
            what = f"{'at least one' if answer.success == 'any' else 'every'} causal factor"
        text = f"A study succeeds if {what} is significant at α = {alpha:g}"
        if tests == 1:
            return f"{text}, in a single planned test."
        return f"{text} after Bonferroni correction for {tests:,} tests (p ≤ {alpha / tests:.3g})."
    text = f"A study succeeds if {answer.scoring.describe()} (the rule “{answer.success}”)"
    if answer.alpha is not None:
        return f"{text}; that p-value allows for the whole search, so α = {answer.alpha:g}."
    if answer.detector.method.name == "single_snp" and answer.success not in ("top", "top_k"):
        return f"{text}, SNPs being selected at a corrected α = {answer.scoring.alpha:g}."
    return f"{text}; no significance level α enters this rule."


def _basis(answer: SampleSize) -> str:
    analytic, tool = answer.analytic, f"powerstudy {version('powerstudy')}"
    runs = f"{answer.replicates:,} simulated datasets ({tool}, seed {answer.seed})"
    found = f"{answer.power:.1%}"
    if answer.power_interval:
        found += " (95% interval {:.1%} to {:.1%})".format(*answer.power_interval)
    if analytic is None:
        return f"This rests on {runs}, which put the power there at {found}."
    formula = f"the noncentral {'F' if answer.model.quantitative else 'χ²'} distribution"
    if analytic.agrees is None:
        text = f"This follows from {formula} ({tool}), and was not checked by simulation."
    elif answer.source == "analytic":
        text = f"This follows from {formula}, and is confirmed by {runs}, with a power of {found}."
    else:
        place = "within" if analytic.agrees else "outside"
        other = amount(analytic.value, answer.solved_for) if analytic.value else "a larger value"
        text = (
            f"This rests on {runs}, which put the power there at {found}. The approximation by "
            f"{formula} gives {other}, {place} the simulation's interval."
        )
    if analytic.sparse:
        who = "people" if answer.model.quantitative else "cases or controls"
        text += (
            f" Cells are sparse: one expects {analytic.smallest_cell:.2g} {who}, and below "
            f"{SPARSE} the approximation is in doubt."
        )
    return text


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
