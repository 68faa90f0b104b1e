"""Toxo's CSV: a genotype such as `AaBB` and its formula or penetrance on each row."""

import re
from itertools import product
from typing import Any

import numpy as np

from powerstudy.errors import InputError, inside
from powerstudy.penetrance.population import MAX_FACTORS

_PADDING = ' \t\u00a0,;|"'
_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")


def read_toxo(text: str) -> dict[str, Any]:
    """Return the settings of a Toxo model. Lower case is the minor allele."""
    rows: dict[tuple[int, ...], str] = {}
    loci: list[str] = []
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.partition("#")[0].strip(_PADDING)
        genotype, value = (*re.split(f"[{_PADDING}]+", line, maxsplit=1), "")[:2]
        letters = _loci(genotype)
        if not line or not (letters or rows):  # a title or a header may come first
            continue
        with inside(f"line {number}"):
            if not letters or not value or (loci and sorted(letters) != loci):
                like = "".join(letter * 2 for letter in loci or letters)
                raise InputError(f"expected a genotype like {like} and a value, found {line!r:.60}")
            loci = sorted(letters)
            cell = tuple(genotype.count(letter.lower()) for letter in loci)
            if cell in rows:
                raise InputError(f"{genotype} is given twice")
        rows[cell] = value
    if not rows:
        raise InputError("not a Toxo model, whose rows look like `AaBb, x*(1+y)` or `AaBb, 0.1`")
    values = [_value(rows, cell, loci) for cell in product(range(3), repeat=len(loci))]
    # A stray `N/A` among numbers is a bad cell, not a formula in N and A.
    solved = sum(isinstance(value, float) for value in values) > len(values) / 2
    table = np.array(values, dtype=object).reshape((3,) * len(loci)).tolist()
    return {
        "description": "Read from a Toxo file",
        "loci": loci,
        "penetrance" if solved else "formulas": table,
    }


def _loci(genotype: str) -> list[str]:
    """The letter of each locus, or none if the word is not a genotype."""
    letters = genotype.upper()[::2]
    paired = letters == genotype.upper()[1::2] and len(set(letters)) == len(letters) <= MAX_FACTORS
    return list(letters) if paired and genotype.isascii() and genotype.isalpha() else []


def _value(rows: dict[tuple[int, ...], str], cell: tuple[int, ...], loci: list[str]) -> float | str:
    if cell not in rows:
        pairs = (name * (2 - n) + name.lower() * n for name, n in zip(loci, cell, strict=True))
        raise InputError(f"the row for {''.join(pairs)} is missing")
    value = rows[cell]
    # No penetrance has thousands, so a comma within one can only be a decimal mark.
    return float(value.replace(",", ".")) if _NUMBER.fullmatch(value) else value
