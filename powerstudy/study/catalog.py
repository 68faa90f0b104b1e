"""Find models and experiments by name, and load models from any file or mapping."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from powerstudy.errors import InputError, inside, unknown
from powerstudy.formats.model_files import read_model_file
from powerstudy.formats.text import parse_yaml, read_text
from powerstudy.penetrance.builder import build_models
from powerstudy.penetrance.model import Model
from powerstudy.penetrance.spec import ModelSpec, spelled_out
from powerstudy.settings import plain, with_keys
from powerstudy.study.overrides import merged

MAX_TABLES = 1_000

Source = str | os.PathLike[str] | Mapping[str, Any] | Model

_YAML = (".yaml", ".yml")
_SUFFIXES = {"model": (*_YAML, ".txt", ".csv", ".ini", ".xml"), "experiment": _YAML}
_KEYS = [field.name for field in fields(ModelSpec)]


def load_model(model: Source, /, **overrides: Any) -> Model:
    """Return a model from a catalog name, a path, a mapping with a file's keys, or a `Model`.

    Keywords override the file. A name or path ending in `#2` takes the second table of a
    GAMETES file or of a pure model.

    >>> round(load_model("he2009/two_locus_8", maf=0.2).prevalence, 3)
    0.184
    """
    return load_tables(model, 1, **overrides)[0]


def load_tables(model: Source, count: int, /, **overrides: Any) -> list[Model]:
    """Return `count` tables of a pure model, up to `count` of a GAMETES file, or else the one.

    No table depends on `count`, and the first is what `load_model` gives.
    """
    if not 1 <= count <= MAX_TABLES:
        raise InputError(f"the number of tables must be from 1 to {MAX_TABLES:,}, not {count}")
    name, written, number = _source(model)
    with inside(name):
        changes = spelled_out(with_keys(plain(overrides), _KEYS))
        wanted = range(count) if number is None else [number - 1]
        tables = [merged(spelled_out(with_keys(one, _KEYS)), changes) for one in written]
        if tables[0].get("pure") is not None:
            return build_models(name, tables[0], wanted)
        if wanted[0] >= len(tables):
            raise InputError(f"there is no table {number}; the model has {len(tables)}")
        return [build_models(name, tables[table])[0] for table in wanted if table < len(tables)]


def recipe(model: Model) -> dict[str, Any]:
    """The name and the settings that make this very model again."""
    settings = {**model.settings, "name": model.name}
    with suppress(InputError):
        again = load_model(settings)
        tables = [(one.penetrance, one.frequencies) for one in (model, again)]
        if again.sd == model.sd and all(map(np.array_equal, *tables)):
            return settings
    raise InputError(
        f"{model.name} was derived from another model, so it has no settings to change; "
        "name that model, or write this one out with `maf` and `penetrance`"
    )


def model_names() -> list[str]:
    """The built-in models and those under `models/` in the working directory."""
    return _names("model")


def experiment_names() -> list[str]:
    """The built-in experiments and those under `experiments/` in the working directory."""
    return _names("experiment")


def expand_models(pattern: str) -> list[str]:
    """The models that match a wildcard such as `velez2007/*`; a plain name gives itself."""
    if not set("*?[") & set(pattern) or _is_file(pattern):
        return [pattern]
    names = [name for name in model_names() if fnmatchcase(name, pattern)]
    if not names:
        path = Path(pattern).expanduser()
        found = Path(path.anchor).glob(str(path.relative_to(path.anchor)).replace("**", "*"))
        names = sorted((str(file) for file in found if _readable(file, "model")), key=_natural)
    if not names:
        folders = sorted({f"{name.split('/')[0]}/*" for name in model_names() if "/" in name})
        raise InputError(f"no model matches {pattern!r}; try one of {', '.join(folders)}")
    return names


def names_experiment(name: object) -> bool:
    """Whether this is an experiment's bare name, as opposed to a path."""
    return name in experiment_names() or any(_is_file(f"{name}{suffix}") for suffix in _YAML)


def find_experiment(experiment: str | os.PathLike[str]) -> Path:
    """The file of an experiment, given its name or its path."""
    return _find("experiment", os.fspath(experiment))


def _source(model: Source) -> tuple[str, list[dict[str, Any]], int | None]:
    """The model's name, the settings of each of its tables, and the table asked for."""
    if isinstance(model, Mapping | Model):
        settings = plain(recipe(model) if isinstance(model, Model) else model)
        return str(settings.pop("name", "model")), [settings], None
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"a model is a name, a path or `key: value` pairs, not {model!r:.60}")
    name = stem = os.fspath(model)
    number = None
    if not _is_file(name) and (match := re.fullmatch(r"(.+)#([1-9][0-9]{0,5})", name)):
        stem, number = match[1], int(match[2])
    path = _find("model", stem)
    with inside(name):
        return name, _parsed(read_text(path), path.suffix.lower()), number


# Keyed by content, so an edited file is never stale. Callers leave the result unchanged.
_parsed = lru_cache(maxsize=256)(read_model_file)


def _find(kind: str, name: str) -> Path:
    built_in = _built_in(kind).get(name)
    if built_in is None and _is_file(name):
        return Path(name).expanduser()
    local = [
        path
        for suffix in ("", *_SUFFIXES[kind])
        if _is_file(path := Path(f"{kind}s", name + suffix))
    ]
    if len(local) > 1:
        raise InputError(f"{name!r} could be {local[0]} or {local[1]}; give the file's path")
    if built_in and local and not _same(built_in, local[0]):
        raise InputError(
            f"{local[0]} has the name of the built-in {kind} {name!r} but differs from it; "
            "rename it, or give its path"
        )
    if found := built_in or next(iter(local), None):
        return found
    for suffix in _YAML:
        if _is_file(name + suffix):
            return Path(name + suffix).expanduser()
    if Path(name).suffix.lower() in _SUFFIXES[kind]:
        raise InputError(f"{name}: no such {kind} file; `powerstudy list {kind}s` shows the names")
    raise unknown(kind, name, _names(kind))


def _same(first: Path, second: Path) -> bool:
    with inside(second):
        texts = read_text(first), read_text(second)
        return texts[0] == texts[1] or parse_yaml(texts[0]) == parse_yaml(texts[1])


def _is_file(path: str | Path) -> bool:
    # Unlike Path.is_file, this says no to a name that is too long or has an unknown `~user`.
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


def _readable(path: Path, kind: str) -> bool:
    return path.suffix.lower() in _SUFFIXES[kind] and path.name[0] != "." and path.is_file()


def _names(kind: str) -> list[str]:
    return sorted({*_built_in(kind), *_within(Path(f"{kind}s"), kind)}, key=_natural)


@cache
def _built_in(kind: str) -> dict[str, Path]:
    return _within(Path(str(files(f"powerstudy.{kind}s"))), kind)


def _within(folder: Path, kind: str) -> dict[str, Path]:
    paths = (path for path in folder.rglob("*") if _readable(path, kind))
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def _natural(name: str) -> list[Any]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]
