"""The tables of these pages, as Markdown, made from the committed CSV files."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

import powerstudy as ps
from powerstudy.report.tables import number
from powerstudy.words import duration
from results.published.runs import RUNS

TABLES: dict[str, Callable[..., str]] = {}
_HE = "he2009_two_locus", "he2009_three_locus"


def table(make: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    """Offer a frame of text to the pages, under the function's name."""
    TABLES[make.__name__] = lambda *arguments: _markdown(make(*arguments))
    return make


@table
def commands(experiment: str) -> pd.DataFrame:
    rows = [
        {
            "File": f"[{run.name}.csv]({run.name}.csv)",
            "Command": f"`{run.command}`",
            "Elapsed": duration(run.wall),
            "CPU": duration(run.cpu),
        }
        for run in RUNS.values()
        if run.experiment == experiment
    ]
    return pd.DataFrame(rows).set_index(["File", "Command"])


@table
def penetrance(experiment: str) -> pd.DataFrame:
    rows = {}
    for name in _read(experiment).model.unique():
        model = ps.load_model(f"he2009/{name}", maf=0.5)
        for first in np.ndindex(model.penetrance.shape[:-2]):
            label = name + "".join(f", A = {count}" for count in first)
            rows[label] = [f"{risk:.3f}" for risk in model.penetrance[first].ravel()]
    columns = [f"{a} {b}" for a, b in product(range(3), repeat=2)]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("model")


@table
def he_power(experiment: str) -> pd.DataFrame:
    rows = pd.concat(_read(experiment, name) for name in ("summary", "misprint", "bayes"))
    return _percent(_pivot(rows.sort_values("maf", kind="stable"), "model", "maf detector"))


@table
def he_errors(experiment: str) -> pd.DataFrame:
    rows = _read(experiment)
    errors = {
        f"{label}, {kind}": _pivot(rows[rows.detector == label], "model maf", "detector", name)[
            label
        ]
        for kind, name in (("cross-validated", "prediction_error"), ("fresh", "true_error"))
        for label in ("mdr", "plr")
    }
    best = rows.groupby(["model", "maf"]).best_error.first()
    return pd.DataFrame(errors | {"best possible": best}).map(number)


@table
def he_column_order(experiment: str) -> pd.DataFrame:
    rows = pd.concat(
        _read(experiment, name).query("detector == 'mdr'").assign(columns=columns)
        for name, columns in (("summary", "first"), ("shuffled", "shuffled"))
    )
    return _percent(_pivot(rows.sort_values("maf", kind="stable"), "model", "maf columns"))


@table
def against_the_better() -> pd.DataFrame:
    studies = {
        name: pd.concat([_read(name), _read(name, "bayes")]).pivot_table(
            "power", ["model", "maf"], "detector"
        )
        for name in _HE
    }
    studies["both of He's"] = pd.concat(studies.values())
    studies["velez2007"] = _pivot(_read("velez2007"), "model sample_size control_ratio", "detector")
    rows = {}
    for name, power in studies.items():
        power["better of mdr and plr"] = better = power[["mdr", "plr"]].max(axis="columns")
        means = power[["mdr", "plr", "better of mdr and plr", "bayes"]].mean()
        rows[name] = {
            "scenarios": str(len(power)),
            **{label: f"{100 * mean:.1f}" for label, mean in means.items()},
            "bayes 10 points ahead": str((power.bayes - better > 0.1 - 1e-9).sum()),
            "10 points behind": str((better - power.bayes > 0.1 - 1e-9).sum()),
        }
    return pd.DataFrame(rows).T.rename_axis("study")


@table
def motsinger(people: str) -> pd.DataFrame:
    rows = _read("motsinger2006").query(f"sample_size == {people}")
    return _side_by_side(rows, "condition maf", "heritability")


@table
def motsinger_prevalence() -> pd.DataFrame:
    others = _read("motsinger2006", "prevalence")
    usual = _read("motsinger2006").query("condition == 'two_loci' and sample_size == 400")
    rows = pd.concat([others, usual.assign(prevalence=0.05)]).sort_values(
        ["maf", "prevalence"], kind="stable"
    )
    return _side_by_side(rows, "maf prevalence", "heritability")


@table
def motsinger_rules() -> pd.DataFrame:
    rows = _read("motsinger2006").query("detector == 'gpnn' and sample_size == 400")
    means = rows.groupby("condition", sort=False).mean(numeric_only=True)
    rules = _percent(means[["power", "power_contains", "power_exact"]])
    rules.columns = ["top", "contains", "exact"]
    return rules.assign(**{"noise SNPs selected": means.noise_selected.map("{:.1f}".format)})


@table
def noise(name: str) -> pd.DataFrame:
    kinds = ["heterogeneity", "phenocopy", "genotyping_error", "missing"]
    rows = _read("ritchie2003_noise", name)
    names = [" + ".join(k for k in kinds if row[k]) or "none" for _, row in rows.iterrows()]
    return _percent(_pivot(rows.assign(noise=names), "noise", "model"))


@table
def networks() -> pd.DataFrame:
    rows = _read("ritchie2003_gpnn").set_index(["model", "detector"])
    rules = _percent(rows[["power", "power_top", "power_exact"]])
    rules.columns = ["contains", "top", "exact"]
    errors = rows[["noise_selected", "prediction_error", "true_error", "best_error"]].map(number)
    errors.columns = [
        "noise SNPs selected",
        "cross-validated error",
        "fresh error",
        "best possible",
    ]
    return rules.join(errors)


@table
def velez(control_ratio: str) -> pd.DataFrame:
    rows = _read("velez2007").query(f"control_ratio == {control_ratio}")
    parts = rows.model.str.extract(r"maf(\d+)_h(\d+)").astype(int)
    rows = rows.assign(maf=parts[0] / 100, heritability=parts[1] / 1000)
    return _side_by_side(rows, "maf heritability", "sample_size")


@table
def velez_means() -> pd.DataFrame:
    return _side_by_side(_read("velez2007"), "control_ratio", "sample_size")


@table
def heidema(model: str, measure: str) -> pd.DataFrame:
    rows = _read("heidema2006").query("model == @model and ~condition.str.startswith('no_')")
    return _percent(_pivot(rows, "detector", "condition", measure))


@table
def heidema_proxies() -> pd.DataFrame:
    rows = _read("heidema2006").query("condition == 'correlated' and model != 'xor_trait'")
    rules = {
        "power": "exact",
        "power_proxy": "exact, tags count",
        "power_top": "top",
        "power_top_proxy": "top, tags count",
    }
    rows = rows.rename(columns=rules).melt(["model", "detector"], [*rules.values()], "rule")
    return _percent(
        _pivot(rows.sort_values("model", kind="stable"), "detector", "model rule", "value")
    )


@table
def heidema_false_positives() -> pd.DataFrame:
    rows = _read("heidema2006")
    # The partitioning methods take only traits; the others are shown on cases and controls.
    rows = rows[(rows.model == "threshold") | rows.detector.isin(["cpm", "rpm"])]
    shown = {
        "reports a SNP": ("no_effect", "noise_rate"),
        "own p ≤ 0.05": ("no_effect", "false_positive_rate"),
        "permutation p ≤ 0.05": ("no_effect_permuted", "false_positive_rate"),
        "claims an interaction": ("no_interaction", "false_interaction_rate"),
    }
    cells = rows.set_index(["condition", "detector"])
    rates = {title: cells[measure][condition] for title, (condition, measure) in shown.items()}
    return _percent(pd.DataFrame(rates).reindex(rows.detector.unique()))


@table
def heidema_time() -> pd.DataFrame:
    rows = _read("heidema2006").query("condition.str.startswith('snps_')")
    rows = rows[(rows.model != "xor_trait") | rows.detector.isin(["cpm", "rpm"])]
    return _pivot(rows, "detector", "condition", "seconds").map(duration)


def _read(experiment: str, name: str = "summary") -> pd.DataFrame:
    rows = RUNS[experiment, name].read()
    return rows.assign(model=rows.model.str.rpartition("/")[2])


def _pivot(rows: pd.DataFrame, down: str, across: str, measure: str = "power") -> pd.DataFrame:
    """Means of a measure, with rows and columns in the order in which they first appear."""
    means = rows.pivot_table(measure, down.split(), across.split(), sort=False)
    order = rows.dropna(subset=measure).set_index(across.split()).index.unique()
    return means[order]


def _percent(shares: pd.DataFrame) -> pd.DataFrame:
    return shares.map(lambda share: number(100 * share, 0))


def _side_by_side(rows: pd.DataFrame, down: str, across: str) -> pd.DataFrame:
    """Each cell holds the power of every method, as in `91 / 99 / 100`."""
    power = _percent(_pivot(rows, f"{down} {across}", "detector")).agg(" / ".join, axis="columns")
    cells = power.unstack(across).reindex(power.index.droplevel(across).unique())
    return cells.fillna("infeasible").add_prefix(f"{across} ")


def _markdown(frame: pd.DataFrame) -> str:
    keys = [str(name).replace("detector", "method") for name in frame.index.names]
    heads = [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    body = np.hstack([frame.index.to_frame().astype(str), frame])
    lines = [[*keys, *heads], ["---"] * len(keys) + ["--:"] * len(heads), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
