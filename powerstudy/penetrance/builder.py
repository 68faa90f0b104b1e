"""From the keys of a model file to a `Model`."""

from collections.abc import Mapping
from typing import Any

from powerstudy.errors import inside
from powerstudy.penetrance.model import Model
from powerstudy.penetrance.population import population
from powerstudy.penetrance.spec import ModelSpec, spelled_out
from powerstudy.penetrance.tables import numbers
from powerstudy.penetrance.targets import meet
from powerstudy.penetrance.terms import log_odds
from powerstudy.settings import build, changed


def build_model(name: str, settings: Mapping[str, Any], table: int = 0) -> Model:
    """Check the settings and work out their model; `table` numbers a pure model's tables."""
    spec = build(ModelSpec, spelled_out(settings))
    people = population(spec)
    if spec.logit is not None:
        with inside("logit"):
            intercept, effects = log_odds(spec.logit, people)
        values = meet(
            "logit", effects + (intercept or 0), people, spec.prevalence, spec.heritability
        )
    else:
        with inside("penetrance"):
            values = numbers(spec.penetrance, people, 0, 1)
        values = meet("risk", values, people, spec.prevalence, spec.heritability)
    citations = (spec.citations,) if isinstance(spec.citations, str) else spec.citations
    return Model(
        name,
        people.loci,
        people.maf,
        values,
        people.frequencies,
        None,
        spec.description,
        citations,
        "",
        people.labels,
        changed(spec),
    )
