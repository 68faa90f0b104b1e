"""The runs listed in `runs.yaml`, and the small files that are kept of each."""

import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import powerstudy as ps
from powerstudy.formats.text import parse_yaml, read_text

HERE = Path(__file__).parent
FIRST = 20
"""The replicates of each cell whose successes are kept, for the tests to repeat."""

_MEASURES = [
    "n",
    "failures",
    "power",
    "power_low",
    "power_high",
    "too_few",
    "extra",
    "wrong",
    "false_positive_rate",
    "false_interaction_rate",
    "noise_rate",
    "noise_selected",
    "prediction_error",
    "true_error",
    "best_error",
]


@dataclass(frozen=True)
class Run:
    """One command, and what it cost."""

    experiment: str
    name: str
    overrides: str = ""
    wall: float = np.nan
    cpu: float = np.nan
    timed: bool = False
    verdicts: str = ""
    figures: list[str] = field(default_factory=list)
    rescored: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        """The name of the folder under `results/` that the command writes."""
        return self.experiment + ("" if self.name == "summary" else f"_{self.name}")

    @property
    def command(self) -> str:
        """The command, as a shell takes it."""
        out = [] if self.name == "summary" else ["--out", f"results/{self.folder}"]
        return shlex.join(["powerstudy", "run", self.experiment, *self.overrides.split(), *out])

    @property
    def file(self) -> Path:
        """The committed summary."""
        return HERE / self.experiment / f"{self.name}.csv"

    def read(self) -> pd.DataFrame:
        """A row for each scenario and method that ran."""
        return pd.read_csv(self.file, dtype={"first_successes": str})

    def keep(self, source: Path) -> None:
        """Copy what the pages and tests need from the command's folder."""
        result = ps.load_result(source)
        columns = {name: result[name] for name in [*_MEASURES, *["seconds"] * self.timed]}
        columns |= {name: ps.rescore(result, **how).power for name, how in self.rescored.items()}
        columns["first_statistic"] = result.statistic.isel(replicate=0, drop=True)
        rows = result[[]].assign(columns).reset_coords(drop=True).to_dataframe(result.n.dims)
        rows["first_successes"] = successes_as_text(result.success.values[..., :FIRST])
        rows = rows[rows.n > 0].dropna(axis="columns", how="all")
        self.file.parent.mkdir(exist_ok=True)
        rows.to_csv(self.file, float_format="%.5g", lineterminator="\n")
        for figure in self.figures:
            image = Path("figures", f"{figure}.png")
            (self.file.parent / "figures").mkdir(exist_ok=True)
            shutil.copyfile(source / image, self.file.parent / image)
        if self.verdicts:
            shutil.copyfile(source / "tables" / "published.md", self.file.with_name(self.verdicts))


def successes_as_text(success: np.ndarray) -> list[str]:
    """Spell the last axis with y for a success, n for a miss and - for what is not scored."""
    letters = np.where(np.isnan(success), "-", np.where(success == 1, "y", "n"))
    return ["".join(row) for row in letters.reshape(-1, success.shape[-1])]


RUNS = {
    (experiment, name): Run(experiment, name, **settings)
    for experiment, runs in parse_yaml(read_text(HERE / "runs.yaml")).items()
    for name, settings in runs.items()
}
