"""Write a dataset as MDR/GAMETES text, CSV or PLINK files, and its truth as JSON.

Whatever a format has no place for goes into a file beside it. No file is ever replaced.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from powerstudy.dataset import MISSING, Dataset
from powerstudy.errors import InputError, unknown
from powerstudy.truth import Truth

Format = Literal["txt", "csv", "bed"]
Files = dict[str, Iterable[bytes]]
Columns = dict[str, list[str]]

SUFFIXES = (
    ".txt",
    ".people.tsv",
    ".csv",
    ".bed",
    ".bim",
    ".fam",
    ".cov",
    ".clusters",
    ".truth.json",
)

_CALLS_AT_ONCE = 1 << 17
_BED_CODES = np.array([3, 2, 0, 1], np.uint8)  # by the count of A1; the last is for missing
_BLANK = bytes([ord("0") + MISSING])
_UNSAFE = {
    "txt": (re.compile(r'[\t\r\n"]|^$'), "a tab, a quote or a line break"),
    "csv": (
        re.compile(r'^[=+@-]|[,\t\r\n"]|^$'),
        "a comma, a quote, a line break, or a start that a spreadsheet takes for a formula",
    ),
    "bed": (re.compile(r"\s|^$"), "a space"),
}


def write_dataset(data: Dataset, stem: str | os.PathLike[str], format: Format) -> list[Path]:
    """Write `stem` plus each suffix of the format, and return the paths, the main one first.

    - `txt`: tab-separated factors, then `Class`. IDs, strata and covariates go, row for row,
      into `.people.tsv`.
    - `csv`: `id`, then any `person`, `stratum` and covariates, factors, and `Class`.
    - `bed`: with `.bim` and `.fam`. Exposures and covariates go into `.cov` (for `--covar`), and
      strata into `.clusters` (for `--within`). The repeats of a person share a family ID.
    """
    layouts = {"txt": _text, "csv": _csv, "bed": _plink}
    if format not in layouts:
        raise unknown("format", format, layouts)
    return _create(stem, layouts[format](data))


def write_truth(truth: Truth, stem: str | os.PathLike[str], about: Mapping[str, Any]) -> Path:
    """Write `stem.truth.json`: the truth, and what is known `about` how the data were made."""
    content = {
        "groups": truth.groups,
        "hidden": truth.hidden,
        "proxies": [proxy._asdict() for proxy in truth.proxies],
        **about,
    }
    return _create(stem, {".truth.json": [json.dumps(content, indent=1).encode() + b"\n"]})[0]


def _create(stem: str | os.PathLike[str], files: Files) -> list[Path]:
    """Write all the files or none: a text file that was cut short would still look whole."""
    made: list[Path] = []
    try:
        for suffix, parts in files.items():
            with (path := Path(os.fspath(stem) + suffix)).open("xb") as file:
                made.append(path)
                file.writelines(parts)
    except BaseException as error:
        for path in made:
            path.unlink()
        if isinstance(error, FileExistsError):
            raise InputError(f"{error.filename} already exists") from None
        raise
    return made


def _text(data: Dataset) -> Files:
    people = _about_people(data)
    _check_names("txt", [*data.names, "Class"], list(people), people.get("person", []))
    files: Files = {".txt": _table(data, {}, "\t")}
    if people:
        files[".people.tsv"] = [_lines([people, *zip(*people.values(), strict=True)])]
    return files


def _csv(data: Dataset) -> Files:
    people = _about_people(data)
    _check_names("csv", ["id", *people, *data.names, "Class"], labels=people.get("person", []))
    return {".csv": _table(data, {"id": _row_ids(data), **people}, ",")}


def _plink(data: Dataset) -> Files:
    snps = np.flatnonzero(data.is_snp).tolist()
    people = _about_people(data)
    rows = _row_ids(data)
    families = people.pop("person", rows)
    strata = people.pop("stratum", None)
    exposures = [data.names[column] for column in np.flatnonzero(~data.is_snp)]
    _check_names("bed", list(data.names), ["FID", "IID", *people, *exposures], families)
    for name, levels in zip(exposures, data.genotypes[:, ~data.is_snp].T.tolist(), strict=True):
        people[name] = ["-9" if level == MISSING else str(level) for level in levels]
    alleles = data.alleles or [("A", "G")] * len(data.names)
    # A Dataset has no map and no sex. PLINK drops the phenotype of anyone of unknown sex, so
    # everyone is written as female, as PLINK's own --simulate does.
    bim = (("1", data.names[snp], "0", str(snp + 1), *alleles[snp]) for snp in snps)
    outcome = _words(data.outcome if data.quantitative else data.outcome + 1)
    fam = (
        (family, row, "0", "0", "2", value)
        for family, row, value in zip(families, rows, outcome, strict=True)
    )
    files: Files = {".bed": _bed(data, snps), ".bim": [_lines(bim)], ".fam": [_lines(fam)]}
    if people:
        body = zip(families, rows, *people.values(), strict=True)
        files[".cov"] = [_lines([("FID", "IID", *people), *body])]
    if strata:
        files[".clusters"] = [_lines(zip(families, rows, strata, strict=True))]
    return files


def _table(data: Dataset, leading: Columns, separator: str) -> Iterator[bytes]:
    yield (separator.join([*leading, *data.names, "Class"]) + "\n").encode()
    starts = [separator.join([*row, ""]).encode() for row in zip(*leading.values(), strict=True)]
    ends = [f"{value}\n".encode() for value in _words(data.outcome)]
    step = max(1, _CALLS_AT_ONCE // len(data.names))
    # A call and its separator are two bytes, so one addition turns a band of calls into text.
    offset = np.int16(ord("0") + 256 * ord(separator))
    for first in range(0, len(data), step):
        band = slice(first, first + step)
        calls = data.genotypes[band]
        middles = list((calls + offset).astype("<i2", copy=False))
        if calls.min() == MISSING:
            middles = [row.tobytes().replace(_BLANK, b"NA") for row in middles]
        parts = [b""] * (3 * len(calls))
        parts[1::3], parts[2::3] = middles, ends[band]
        if leading:
            parts[::3] = starts[band]
        yield b"".join(parts)


def _bed(data: Dataset, snps: list[int]) -> Iterator[bytes]:
    yield bytes([0x6C, 0x1B, 0x01])
    step = max(64, _CALLS_AT_ONCE // len(data))
    for first in range(0, len(snps), step):
        calls = data.genotypes.take(snps[first : first + step], axis=1)
        packed = np.zeros((-(-len(data) // 4), calls.shape[1]), np.uint8)
        for place in range(4):
            codes = _BED_CODES.take(calls[place::4])
            packed[: len(codes)] |= codes << 2 * place
        yield packed.T.tobytes()


def _about_people(data: Dataset) -> Columns:
    columns = {}
    for name, values in (("person", data.ids), ("stratum", data.strata)):
        if name in data.covariate_names:
            raise InputError(f"a covariate cannot be called {name!r} in a file; rename it")
        if values is not None:
            columns[name] = _words(values + 1 if name == "stratum" else values)
    if data.covariates is not None:
        columns.update(zip(data.covariate_names, map(_words, data.covariates.T), strict=True))
    return columns


def _row_ids(data: Dataset) -> list[str]:
    return [f"P{row + 1}" for row in range(len(data))]


def _words(values: np.ndarray) -> list[str]:
    return list(map(str, values.tolist()))


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    return "".join(["\t".join(row) + "\n" for row in rows]).encode()


def _check_names(
    format: Format, header: list[str], beside: Iterable[str] = (), labels: Iterable[str] = ()
) -> None:
    """Refuse text that would not come back from the file as it went in."""
    for names in (header, list(beside)):
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"{format} files keep the column name {twice!r} for themselves")
    pattern, what = _UNSAFE[format]
    for name in filter(pattern.search, [*header, *beside, *labels]):
        raise InputError(f"{name!r} cannot be written as {format}, which forbids {what}")
