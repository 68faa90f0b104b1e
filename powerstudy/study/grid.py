"""Grid axes: which setting each varies, and the coordinates it gives the result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from powerstudy.errors import InputError, unknown
from powerstudy.methods.detector import option_names
from powerstudy.penetrance.spec import ModelSpec
from powerstudy.simulation.design import Design
from powerstudy.study.overrides import merged
from powerstudy.variables import VARIABLES

MODEL_KEYS = [field.name for field in fields(ModelSpec)]
DESIGN_KEYS = [field.name for field in fields(Design)]
# The last three are keywords of xarray's `sel`.
_TAKEN = {*VARIABLES, "table", "null", "scores", "method", "tolerance", "drop"}


@dataclass(frozen=True)
class Axis:
    """One dimension of a sweep. Each of `paths` leads from the experiment to a setting."""

    name: str
    paths: tuple[tuple[str, ...], ...]
    values: tuple[Any, ...]

    @property
    def labels(self) -> list[Any]:
        """Numbers if all values are numbers, and text otherwise."""
        if all(type(value) in (int, float) for value in self.values):
            return [v if isinstance(v, int) else float(f"{v:.12g}") for v in self.values]
        return [_text(value) for value in self.values]

    def applied(self, settings: Mapping[str, Any], value: Any) -> dict[str, Any]:
        """Return the settings at one value of this axis."""
        result = dict(settings)
        for path in self.paths:
            change = value
            for key in reversed(path):
                change = {key: change}
            result = merged(result, change)
        return result


def flat_grid(grid: Any, prefix: str = "") -> dict[str, Any]:
    """Return a grid with dotted names for nested keys, and a list of values for each."""
    if not isinstance(grid, Mapping):
        raise InputError(f"expected `setting: [values]` pairs, found {grid!r:.60}")
    flat: dict[str, Any] = {}
    for key, values in grid.items():
        name = f"{prefix}{key}"
        if name.lower() in (*MODEL_KEYS, *DESIGN_KEYS):
            name = name.lower()
        if isinstance(values, Mapping):
            flat |= flat_grid(values, f"{name}.")
        else:
            flat[name] = values if isinstance(values, list | None) else [values]
    return flat


def setting_path(name: str, labels: Iterable[str]) -> tuple[str, ...]:
    """Where an axis name points. A bare method option points at the label `*`."""
    parts = name.lower().split(".")
    if parts[0] in ("model", "design", "methods") and len(parts) > 1:
        return tuple(parts)
    if len(parts) > 1 and parts[0] in map(str.lower, labels):
        return ("methods", *parts)
    if parts[0] in DESIGN_KEYS or parts[0] in MODEL_KEYS:
        return ("design" if parts[0] in DESIGN_KEYS else "model", *parts)
    return ("methods", "*", *parts)


def make_axes(grid: Mapping[str, Sequence[Any]], methods: Mapping[str, Any]) -> list[Axis]:
    """Check a grid against the methods of its experiment."""
    options = {label: option_names(label, settings) for label, settings in methods.items()}
    axes: list[Axis] = []
    for name, values in grid.items():
        axis = Axis(name, _paths(name, options), tuple(values))
        if not values:
            raise InputError(f"{name} has no values")
        if len(set(axis.labels)) < len(values):
            raise InputError(f"{name} lists a value twice")
        if name in _TAKEN or "/" in name:
            raise InputError(f"a result cannot have a dimension called {name}; use LABEL.{name}")
        for other in axes:
            if set(other.paths) & set(axis.paths):
                raise InputError(f"{other.name} and {name} vary the same setting")
        axes.append(axis)
    return axes


def _paths(name: str, options: Mapping[str, list[str]]) -> tuple[tuple[str, ...], ...]:
    section, key, *rest = setting_path(name, options)
    if section != "methods":
        return ((section, key, *rest),)
    if key != "*":
        labels = [label for label in options if label.lower() == key]
        if not labels:
            raise unknown("method label", key, options)
    elif not (labels := [label for label in options if rest[0] in options[label]]):
        own = [option for names in options.values() for option in names]
        raise unknown("setting", name, dict.fromkeys([*MODEL_KEYS, *DESIGN_KEYS, *own]))
    return tuple((section, label, *rest) for label in labels)


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    return str(value).lower() if isinstance(value, bool | None) else str(value)
