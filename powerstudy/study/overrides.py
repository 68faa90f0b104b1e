"""`key=value` arguments, in Hydra's override syntax."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from powerstudy.errors import InputError
from powerstudy.settings import plain


class Sweep(list[Any]):
    """Values to try in turn (`maf=0.1,0.2`), as opposed to one list (`maf=[0.1,0.2]`)."""


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    """Return overrides as nested settings: `a.b=1` gives `{"a": {"b": 1}}`.

    A sweep such as `1,2` or `range(1,3)` becomes a `Sweep`, and `~key` sets the key to None.
    """
    settings: dict[str, Any] = {}
    for argument in arguments:
        path, value = _parse(argument)
        if path == ["backend"] and isinstance(value, str):
            path.append("name")  # so that `backend=dask backend.workers=4` adds up
        settings = merged(settings, nested(path, value))
    return settings


def nested(path: Sequence[str], value: Any) -> dict[str, Any]:
    """Return the settings that hold only `value`, at the end of `path`."""
    return {path[0]: nested(path[1:], value) if path[1:] else value}


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with `changes` laid over it, mapping into mapping, whatever the letter case."""
    result = dict(base)
    spelling = {str(key).lower(): key for key in base}
    for key, value in changes.items():
        key = key if key in base else spelling.get(str(key).lower(), key)
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result


def _parse(argument: str) -> tuple[list[str], Any]:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        override = OverridesParser.create().parse_overrides([argument])[0]
    except HydraException as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"cannot read {argument!r} as key=value ({reason}); "
            """put a value with special characters in quotes: "key='value'\""""
        ) from None
    path = override.key_or_group.split(".")
    if override.is_delete():
        return path, None
    if not override.is_sweep_override():
        return path, override.value()
    if not override.is_discrete_sweep():
        raise InputError(f"{argument}: list the values, or use range(start, stop, step)")
    values = Sweep()
    for value in override.sweep_iterator():
        if isinstance(value, float):
            value = float(f"{value:.12g}")  # range(0.1,0.4,0.1) adds up rounding errors
        values.append(getattr(value, "text", value))
        if len(values) > 10_000:
            raise InputError(f"{argument}: more than the limit of 10,000 values")
    return path, values


def as_arguments(settings: Mapping[str, Any], prefix: str = "") -> list[str]:
    """Return the `key=value` arguments that `parse_overrides` reads as these settings."""
    arguments = []
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            arguments += as_arguments(value, f"{prefix}{key}.")
        else:
            values = value if isinstance(value, Sweep) else [value]
            arguments.append(f"{prefix}{key}={','.join(_written(plain(v)) for v in values)}")
    return arguments


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_written, value))}]"
    if isinstance(value, str) and re.fullmatch(
        r"(?!null|true|false)[a-z][\w/.*-]*", value, re.ASCII
    ):
        return value
    return json.dumps(value, ensure_ascii=False, default=repr)
