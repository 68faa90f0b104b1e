"""EpiGEN's models: full tables in INI files, and products of factors in XML files.

Neither holds allele frequencies, so `maf` must be given beside the file.
"""

import configparser
import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any
from xml.etree import ElementTree

import numpy as np
from msgspec import Meta

from powerstudy.errors import InputError, inside, unknown
from powerstudy.penetrance.population import MAX_FACTORS, population
from powerstudy.penetrance.spec import ModelSpec, Size
from powerstudy.penetrance.terms import log_odds
from powerstudy.settings import convert, with_keys

_DESCRIPTION = "Read from an EpiGEN file"
_Loci = Annotated[int, Meta(ge=1, le=MAX_FACTORS)]
_Alpha = Annotated[float, Meta(ge=0, le=1e100)]
_LOG_ZERO = -900.0  # its exponential is exactly 0
_TYPES = {
    "MarginalModel": ("dominant", "recessive", "additive"),
    "InteractionModel": ("multiplicative", "exponential", "joint-dominant", "joint-recessive"),
}


def read_epigen_ini(text: str) -> dict[str, Any]:
    """Return the settings of an extensional model."""
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string("\n".join(line.strip() for line in text.splitlines()))
    except configparser.Error as error:
        reason = " ".join(str(error).replace("'<string>'", "the file").split())
        raise InputError(f"not a valid INI file: {reason:.200}") from None
    names = ("Model Type", "Model Definition")
    sections = with_keys({name: parser[name] for name in parser.sections()}, names)
    if len(sections) < len(names):
        raise InputError("an EpiGEN model needs the sections [Model Type] and [Model Definition]")
    size, quantitative = _kind(with_keys(sections[names[0]], ("size", "phenotype")))
    pairs = _pairs(sections[names[1]], size)
    settings = {"description": _DESCRIPTION, "loci": size}
    if quantitative:
        if np.ptp(pairs[..., 1]) != 0:
            raise InputError("the cells have different standard deviations; a trait has one")
        return {**settings, "means": pairs[..., 0].tolist(), "sd": pairs[..., 1].max().item()}
    if (wrong := np.argwhere(~(abs(pairs.sum(axis=-1) - 1) <= 1e-5))).size:
        raise InputError(f"the probabilities for {','.join(map(str, wrong[0]))} must add up to 1")
    return {**settings, "penetrance": pairs[..., 1].tolist()}


def read_epigen_xml(text: str) -> dict[str, Any]:
    """Return the settings of a parametrized model, whose factors multiply the odds or the mean."""
    if "<!ENTITY" in text:
        raise InputError("a model file cannot declare XML entities")
    try:
        model = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from None
    if model.tag != "ParametrizedModel":
        raise InputError(f"an EpiGEN model starts with <ParametrizedModel>, not <{model.tag}>")
    attributes = with_keys(model.attrib, ("size", "phenotype", "stdev"))
    size, quantitative = _kind(attributes)
    people = population(ModelSpec(loci=size, maf=0.5, logit={}))
    if len(model.findall("BaselineModel")) > 1:
        raise InputError("there can be only one BaselineModel")
    terms: dict[str, float] = defaultdict(float, intercept=0.0)
    for part in model:
        with inside(part.tag):
            for term, factor in _factors(part, people.loci).items():
                terms[term] += math.log(factor) if factor else _LOG_ZERO
    settings = {"description": _DESCRIPTION, "loci": size}
    if not quantitative:
        return {**settings, "logit": dict(terms)}
    means = np.exp((terms["intercept"] + log_odds(terms, people)[1]).clip(max=700))
    sd = convert("stdev", _number(attributes.get("stdev", "")), Size)
    return {**settings, "means": means.tolist(), "sd": sd}


def _kind(given: Mapping[str, str]) -> tuple[int, bool]:
    """The number of loci, and whether the outcome is a trait."""
    phenotype = given.get("phenotype", "").strip().lower()
    if phenotype not in ("2", "quantitative"):
        raise InputError(f"phenotype cannot be {phenotype!r}: only 2 or quantitative is supported")
    return convert("size", given.get("size", "").strip(), _Loci), phenotype == "quantitative"


def _pairs(definition: Mapping[str, str], size: int) -> np.ndarray:
    """The two numbers of each genotype, on a last axis."""
    rows = {"".join(key.split()): value for key, value in definition.items()}
    keys = [",".join(cell) for cell in product("012", repeat=size)]
    if len(rows) < len(definition):
        raise InputError("a genotype is given twice")
    if extra := sorted(rows.keys() - set(keys)):
        raise InputError(f"{extra[0]!r:.60} is not a genotype of {size} loci, such as {keys[1]}")
    pairs = []
    for key in keys:
        try:
            first, second = map(float, rows.get(key, "").split(","))
        except ValueError:
            found = f"{rows[key]!r:.60}" if key in rows else "no such line"
            raise InputError(
                f"{key} needs two numbers with a comma between; found {found}"
            ) from None
        pairs.append((first, second))
    return np.reshape(pairs, (3,) * size + (2,))


def _factors(part: ElementTree.Element, loci: tuple[str, ...]) -> dict[str, float]:
    """What one element multiplies by, for each unit of the terms that it amounts to."""
    if part.tag != "BaselineModel" and part.tag not in _TYPES:
        raise unknown("element", part.tag, ["BaselineModel", *_TYPES])
    attributes = with_keys(part.attrib, ("alpha", "type"))
    alpha = convert("alpha", _number(attributes.get("alpha", "")), _Alpha)
    if part.tag == "BaselineModel":
        return {"intercept": alpha}
    kind = attributes.get("type", "").strip().lower()
    if kind not in _TYPES[part.tag]:
        raise unknown("type", kind, _TYPES[part.tag])
    names = _positions(part, loci)
    if kind == "additive":
        return {f"{names[0]}=1": alpha / 2, f"{names[0]}=2": alpha}
    if kind == "multiplicative":
        return dict.fromkeys(names, alpha)
    if kind == "exponential":
        return {" * ".join(names): alpha}
    condition = ">=1" if kind.endswith("dominant") else "=2"
    return {" & ".join(name + condition for name in names): alpha}


def _positions(part: ElementTree.Element, loci: tuple[str, ...]) -> list[str]:
    by_position = {str(position): name for position, name in enumerate(loci)}
    given = [(child.text or "").strip() if child.tag == "pos" else "" for child in part]
    single = part.tag == "MarginalModel"
    valid = len(by_position.keys() & given) == len(given) > 0
    if not valid or single != (len(given) == 1):
        count = "one <pos>" if single else "two or more different <pos>"
        raise InputError(f"expected {count} from 0 to {len(loci) - 1}, found {given!r:.60}")
    return sorted(by_position[position] for position in given)


def _number(text: str) -> float | str:
    """The number in a text such as `.5`, or else the text, for `convert` to refuse."""
    try:
        return float(text)
    except ValueError:
        return text
