"""An experiment's settings: Hydra's defaults, then the file, then the overrides."""

import os
import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from powerstudy.errors import InputError, inside, unknown
from powerstudy.formats.text import parse_yaml, read_text
from powerstudy.methods.detector import OWN_CODE, option_names
from powerstudy.penetrance.model import Model
from powerstudy.scoring.rules import Scoring
from powerstudy.settings import Count, CountOrZero, Seed, build, plain, with_keys
from powerstudy.study.catalog import find_experiment, recipe
from powerstudy.study.grid import DESIGN_KEYS, MODEL_KEYS, dotted, setting_path
from powerstudy.study.overrides import Sweep, merged, nested
from powerstudy.study.published import Published

Source = str | os.PathLike[str] | Mapping[str, Any]

_FILE_KEYS = {"models", "genotypes", "files", *OWN_CODE}


@dataclass(frozen=True, kw_only=True)
class Experiment(Scoring):
    """The keys of an experiment file. Their defaults are in `conf/config.yaml`.

    Attributes:
        models: Names, wildcards, paths, or models written in place.
        model: Settings laid over every model.
        design: See `Design`.
        conditions: Named bundles of settings, which make the dimension `condition`.
        grid: The values of each axis, by the setting that it varies.
        tables: Random tables to draw per grid point.
        methods: The options of each method, by its label.
        precision: In place of `replicates`, run until every Wilson half-width is this small.
        calibration: Null replicates per scenario, for size-matched power.
        calibration_null: Whether those have no effect at all, or keep the main effects.
        fresh: New people per replicate for the true error: as many again by default, 0 for none.
        keep_scores: Store the score of every SNP.
    """

    description: str
    citations: tuple[str, ...]
    models: tuple[str | dict[str, Any], ...]
    model: dict[str, Any]
    design: dict[str, Any]
    conditions: dict[str, dict[str, Any] | None]
    grid: dict[str, list[Any]]
    tables: Count
    methods: dict[str, dict[str, Any]]
    seed: Seed
    replicates: Count
    precision: Annotated[float, Meta(gt=0, lt=0.5)] | None
    min_replicates: Count
    max_replicates: Count
    calibration: CountOrZero
    calibration_null: Literal["no_effect", "main_effects"]
    fresh: CountOrZero | None
    keep_scores: bool
    published: Published | None
    backend: dict[str, Any]

    def __post_init__(self) -> None:
        if not self.models:
            raise InputError("models is empty; `powerstudy list models` shows what can be named")
        if not self.methods:
            raise InputError("methods is empty; `powerstudy list methods` shows what can be named")
        if self.min_replicates > self.max_replicates and self.precision:
            raise InputError(
                f"min_replicates {self.min_replicates} is above "
                f"max_replicates {self.max_replicates}"
            )
        if self.fresh == 1:
            raise InputError("fresh must be 0 for none, or at least 2 people")
        if 0 < self.calibration < 1 / self.alpha:
            raise InputError(
                f"{self.calibration} calibration replicates cannot set a threshold at alpha "
                f"{self.alpha:g}; use at least {1 / self.alpha:.0f}, "
                f"and better {50 / self.alpha:.0f}"
            )


KEYS = [field.name for field in fields(Experiment)]
_GENERAL = [*MODEL_KEYS, *DESIGN_KEYS, *KEYS]


def read_experiment(source: Source) -> tuple[str, dict[str, Any]]:
    """Return the name and the written settings of a catalog name, a path or a mapping."""
    if isinstance(source, Mapping):
        settings = dict(source)
        return str(settings.pop("name", "study")), _spelled_out(settings)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"an experiment is a name, a path or a dict, not {source!r:.60}")
    path = find_experiment(source)
    with inside(source):
        return path.stem, _files_beside(path.parent, _spelled_out(parse_yaml(read_text(path))))


def compose(written: Mapping[str, Any], overrides: Mapping[str, Any]) -> Experiment:
    """Lay the overrides over the written settings, and those over the defaults."""
    settings = _overridden(deepcopy(dict(written)), overrides)
    _forget(_left_out(settings), settings)
    backend = settings.pop("backend", None) or {}
    defaults = _defaults(str(backend.get("name", "local")).lower())
    with inside("backend"):
        backend = with_keys(backend, defaults["backend"])
    backend.pop("name", None)
    given = {key: value for key, value in settings.items() if value is not None}
    return build(Experiment, merged(defaults, {**given, "backend": backend}))


@cache
def _defaults(backend: str) -> dict[str, Any]:
    import hydra
    from hydra.core.global_hydra import GlobalHydra
    from omegaconf import OmegaConf

    groups = sorted(
        file.name.split(".")[0] for file in (files("powerstudy.conf") / "backend").iterdir()
    )
    if backend not in groups:
        raise unknown("backend", backend, groups)
    # The caller may be a Hydra application itself, and Hydra allows only one at a time.
    state = GlobalHydra.instance()
    callers, state.hydra = state.hydra, None
    try:
        with hydra.initialize_config_module("powerstudy.conf", version_base="1.3"):
            composed: Any = OmegaConf.to_container(hydra.compose("config", [f"backend={backend}"]))
    finally:
        GlobalHydra.instance().hydra = callers
    return dict(composed)


def _spelled_out(written: Mapping[str, Any]) -> dict[str, Any]:
    """Check the keys, and write out the short forms of models, methods and back end."""
    settings = with_keys(written, KEYS)
    for key in ("models", "citations"):
        if isinstance(settings.get(key), str | os.PathLike | Mapping | Model):
            settings[key] = [settings[key]]
    if isinstance(models := settings.get("models"), list | tuple):
        settings["models"] = [recipe(one) if isinstance(one, Model) else one for one in models]
    if isinstance(model := settings.get("model"), str | list | Model):
        raise InputError(
            f"`model` holds settings for every model; name {model!r:.60} under `models`"
        )
    settings = plain(settings)
    if not isinstance(settings.get("backend"), Mapping | None):
        settings["backend"] = {"name": settings["backend"]}
    if isinstance(conditions := settings.get("conditions"), Mapping):
        settings["conditions"] = {str(label): one for label, one in conditions.items()}
    if settings.get("methods") is not None:
        settings["methods"] = _by_label(settings["methods"])
    if settings.get("grid") is not None:
        with inside("grid"):
            axes = dotted(settings["grid"]).items()
        settings["grid"] = {k: v if isinstance(v, list | None) else [v] for k, v in axes}
    return settings


def _by_label(methods: Any) -> dict[str, Any]:
    labelled: dict[str, Any] = {}
    for item in methods if isinstance(methods, list) else [methods]:
        for label, options in item.items() if isinstance(item, Mapping) else [(item, None)]:
            if str(label) in labelled:
                raise InputError(
                    f"methods names {label} twice; label one: `other: {{use: {label}}}`"
                )
            if callable(options):
                options = {"function": options}
            if not isinstance(options, Mapping | None):
                raise InputError(
                    f"the options of {label} must be `key: value` pairs, not {options!r}"
                )
            labelled[str(label)] = options or {}
    return labelled


def _overridden(settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in overrides.items():
        given = merged(given, nested(str(key).split("."), value))
    # The other keys are methods or their options, and so wait until the methods are known.
    general = {key: given.pop(key) for key in list(given) if key.strip().lower() in _GENERAL}
    settings = _laid_over(settings, general)
    return _laid_over(settings, _for_methods(given, settings)) if given else settings


def _for_methods(overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Write out `mdr.folds=5`, and `folds=5` for every method that has the option."""
    options = {label: option_names(label, own) for label, own in settings["methods"].items()}
    valid = [*_GENERAL, *(name for names in options.values() for name in names), *options]
    changes: dict[str, Any] = {}
    for key, value in with_keys(overrides, valid).items():
        if key in options:
            changes = merged(changes, {"methods": {key: value}})
        elif isinstance(value, Sweep) or key in settings["grid"]:
            values = value if isinstance(value, Sweep | None) else [value]
            changes = merged(changes, {"grid": {key: values}})
        else:
            takers = {label: {key: value} for label in options if key in options[label]}
            changes = merged({"methods": takers}, changes)  # a method's own setting prevails
    return changes


def _laid_over(settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    routed: dict[str, Any] = {}
    for key, value in with_keys(overrides, _GENERAL).items():
        section = None if key in KEYS else "design" if key in DESIGN_KEYS else "model"
        routed = merged(routed, {section: {key: value}} if section else {key: value})
    grid = settings["grid"] = settings.get("grid") or {}
    settings["methods"] = settings.get("methods") or {}
    labels = list(settings["methods"])
    for section in ("model", "design", "methods"):
        if isinstance(routed.get(section), Mapping):
            routed[section] = _without_axes((section,), routed[section], grid, labels)
    if isinstance(routed.get("conditions"), str | list):
        settings["conditions"] = _chosen(settings.get("conditions") or {}, routed.pop("conditions"))
    given = routed.get("methods")
    changes = _spelled_out(routed)
    spelt = {label.lower(): label for label in labels}
    if isinstance(given, Mapping):  # `~methods.plr` removes that method
        for label in (str(label) for label, options in given.items() if options is None):
            if label.lower() not in spelt:
                raise unknown("method label", label, labels)
            del changes["methods"][label]
            _forget({spelt[label.lower()]}, settings)
    elif given:  # a list of labels chooses among the file's methods, and may add others
        chosen = [spelt.get(label.lower(), label) for label in changes["methods"]]
        _forget({*labels} - {*chosen}, settings)
        settings["methods"] = {label: settings["methods"].get(label, {}) for label in chosen}
    if changes.get("replicates") and "precision" not in changes:
        settings.pop("precision", None)
    if (changes.get("backend") or {}).get("name"):
        settings.pop("backend", None)
    settings = merged(settings, changes)
    for section in ("grid", "design", "methods"):  # `~design.cases` restores the default
        if isinstance(own := settings.get(section) or {}, Mapping):
            settings[section] = {key: value for key, value in own.items() if value is not None}
    return settings


def _chosen(conditions: Mapping[str, Any], names: str | list[str]) -> dict[str, Any]:
    chosen = [names] if isinstance(names, str) else list(map(str, names))
    for name in set(chosen) - conditions.keys():
        raise unknown("condition", name, conditions)
    return {name: conditions[name] for name in chosen}


def _left_out(settings: Mapping[str, Any]) -> set[str]:
    """The methods that none of the conditions runs."""
    conditions, labels = settings.get("conditions"), list(settings["methods"])
    if not conditions or not isinstance(conditions, Mapping):
        return set()
    with inside("conditions"):
        nulls = [
            {setting_path(name, labels) for name, v in dotted(one or {}).items() if v is None}
            for one in conditions.values()
        ]
    return {label for label in labels if all(("methods", label.lower()) in one for one in nulls)}


def _forget(labels: set[str], settings: dict[str, Any]) -> None:
    """Remove methods, with what the grid and the conditions say of them."""
    if not labels:
        return
    settings["methods"] = {k: v for k, v in settings["methods"].items() if k not in labels}
    gone = {("methods", label.lower()) for label in labels}

    def kept(changes: Any) -> dict[str, Any]:
        flat = dotted(changes or {})
        return {name: flat[name] for name in flat if setting_path(name, labels)[:2] not in gone}

    settings["grid"] = kept(settings["grid"])
    if isinstance(conditions := settings.get("conditions"), Mapping):
        settings["conditions"] = {label: kept(changes) for label, changes in conditions.items()}


def _without_axes(
    path: tuple[str, ...], changes: Mapping[str, Any], grid: dict[str, Any], labels: list[str]
) -> dict[str, Any]:
    """Move into the grid what is swept, and what the grid would otherwise overrule."""
    axes = {setting_path(axis, labels): axis for axis in grid}
    rest = {}
    for key, value in changes.items():
        here = (*path, str(key))
        if axis := axes.get(setting_path(".".join(here), labels)):
            grid[axis] = value if isinstance(value, Sweep) or value is None else [value]
        elif isinstance(value, Sweep):
            grid[".".join(here[1:])] = value
        else:
            nested = isinstance(value, Mapping)
            rest[key] = _without_axes(here, value, grid, labels) if nested else value
    return rest


def _files_beside(folder: Path, settings: Any, key: str = "") -> Any:
    """Make the names of files that lie beside the experiment file work from anywhere."""
    if isinstance(settings, dict):
        return {
            k: _files_beside(folder, v, str(k).lower().rpartition(".")[2])
            for k, v in settings.items()
        }
    if isinstance(settings, list):
        return [_files_beside(folder, item, key) for item in settings]
    if isinstance(settings, str) and key in _FILE_KEYS:
        file = folder / re.sub(r"(?<=\.py):[\w.]+$|#\d+$", "", settings)
        there = os.path.isfile(file) or (key == "files" and os.path.isdir(file))  # noqa: PTH112, PTH113
        if there and folder.resolve() != Path.cwd():
            return str(folder / settings)
    return settings
