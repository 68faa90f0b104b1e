"""GAMETES's `_Models.txt`: one block per table, the first locus changing fastest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from powerstudy.errors import InputError, inside
from powerstudy.penetrance.model import Model
from powerstudy.penetrance.population import MAX_FACTORS


@dataclass
class _Block:
    line: int
    names: list[str]
    maf: list[float] = field(default_factory=list)
    cells: list[float] | None = None
    from_toxo: bool = False


def read_gametes(text: str) -> list[dict[str, Any]]:
    """Return the settings of each table. The stated K and heritability are not used."""
    blocks: list[_Block] = []
    for number, line in enumerate(text.splitlines(), 1):
        label, colon, rest = line.replace('"', "").partition(":")
        key = " ".join(label.lower().split())
        with inside(f"line {number}"):
            if colon and key == "attribute names":
                names = rest.split("\t") if "\t" in rest else rest.replace(",", " ").split()
                blocks.append(_Block(number, [name.strip() for name in names if name.strip()]))
            elif blocks and not key.startswith("#"):
                _add(blocks[-1], key if colon else None, rest if colon else label)
    if not blocks:
        raise InputError("a GAMETES model starts with a line `Attribute names:`")
    return [_settings(block) for block in blocks]


def write_gametes(models: Iterable[Model], path: str | Path) -> None:
    """Write models as the tables of one file, which GAMETES reads with `-i`."""
    text = "\n\n".join(_block(model) for model in models)
    Path(path).write_text(text, encoding="utf-8")


def _add(block: _Block, key: str | None, values: str) -> None:
    if key == "minor allele frequencies":
        block.maf = _numbers(values)
    elif key == "table":
        if block.cells is not None:
            raise InputError("a second table needs its own line `Attribute names:`")
        block.cells = _numbers(values)
    elif key in ("x", "y"):
        block.from_toxo = True
    elif key is None and block.cells is not None:
        complete = len(block.cells) >= 3 ** min(len(block.names), MAX_FACTORS)
        if not (complete and values.strip()[:1].isalpha()):  # text may follow a table
            block.cells += _numbers(values)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,;]+", text)]
    except ValueError:
        raise InputError(f"expected numbers, found {text.strip()!r:.60}") from None


def _settings(block: _Block) -> dict[str, Any]:
    loci = len(block.names)
    with inside(f"the table that starts at line {block.line}"):
        if not 1 <= loci <= MAX_FACTORS:
            raise InputError(f"a model has 1 to {MAX_FACTORS} loci, not {loci}")
        for label, found, wanted in [
            ("Minor allele frequencies:", len(block.maf), loci),
            ("Table:", len(block.cells or ()), 3**loci),
        ]:
            if found != wanted:
                raise InputError(
                    f"{loci} loci need {wanted} numbers after `{label}`, found {found} "
                    "(decimals take a point, not a comma)"
                )
    # Toxo exports this layout in its own order, with the last locus fastest.
    table = np.reshape(block.cells or [], (3,) * loci, order="C" if block.from_toxo else "F")
    return {
        "description": "Exported by Toxo" if block.from_toxo else "Read from a GAMETES file",
        "loci": block.names,
        "maf": block.maf,
        "penetrance": table.tolist(),
    }


def _block(model: Model) -> str:
    if model.quantitative or None in model.maf:
        raise InputError(f"{model.name}: a GAMETES file holds neither traits nor exposures")
    rows = [", ".join(map(repr, row)) for row in model.penetrance.T.reshape(-1, 3).tolist()]
    lines = [
        "\t".join(["Attribute names:", *model.loci]),
        "\t".join(["Minor allele frequencies:", *map(str, model.maf)]),
        f"K: {model.prevalence}",
        f"Heritability: {model.heritability}",
        f"Ease-of-detection metric: {model.edm}",
        f"Odds ratio: {model.odds_ratio}",
        "",
        "Table:",
    ]
    for start in range(0, len(rows), 3):
        lines += ["", *rows[start : start + 3]]
    return "\n".join(lines) + "\n"
