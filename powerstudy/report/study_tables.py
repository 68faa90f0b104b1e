"""The tables of a study."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from powerstudy.report.tables import Table, interval, number, p_value
from powerstudy.report.view import Row, View
from powerstudy.variables import LEFT_OUT
from powerstudy.words import counted, duration

Column = Callable[[Row], str]
_DASH = "–"
MAX_LONG_ROWS = 100


def study_tables(view: View) -> dict[str, Table]:
    """Every table that has something to show, by the name of its files."""
    makers = (
        power_grid,
        power,
        ranking,
        misses,
        false_positives,
        size_matched,
        prediction,
        comparisons,
        error_comparisons,
        cochran,
        published,
        models,
        methods,
    )
    return {make.__name__: table for make in makers if (table := make(view)).rows}


def power(view: View) -> Table:
    leader = np.nan_to_num(view.array("power"), nan=-1).argmax(axis=1)
    behind = view.array("mcnemar_holm")[np.arange(len(leader)), :, leader].ravel().tolist()
    rows = [row | {"behind": p} for row, p in zip(view.cells, behind, strict=True)]
    columns: dict[str, Column] = {
        "power (95% CI)": _power,
        "p vs best": lambda row: p_value(row["behind"]),
        "CV error": _mean("prediction_error"),
        "true error": _plain("true_error"),
        "time": lambda row: duration(row["seconds"]),
    }
    counts = {row["n"] for row in rows if row["n"] or not row["reason"]}
    if len(counts) > 1:
        columns["n"] = lambda row: f"{row['n']:,}"
    if any(row["failures"] for row in rows):
        columns["failures"] = lambda row: f"{row['failures']:,}"
    title = f"Power over {counted(counts.pop(), 'replicate')}" if len(counts) == 1 else "Power"
    note = f"Success rule {view.result.attrs['success_rule']}."
    if not np.isnan(behind).all():
        note += " p: exact McNemar test of equal power with the best method, Holm-adjusted."
    return _table(title, [*view.dims, "detector"], rows, columns, note, sparse=False)


def power_grid(view: View) -> Table:
    """A line per scenario and a column per method, for a study too large to read row by row."""
    large = len(view.cells) > MAX_LONG_ROWS
    rows = [
        [*map(str, place.values()), *(number(value, 2) for value in powers)]
        for place, powers in zip(view.places, view.array("power").tolist(), strict=True)
        if large
    ]
    note = f"Success rule {view.result.attrs['success_rule']}. summary.csv has the intervals."
    return Table("Power at a glance", [*view.dims, *view.detectors], rows, note, len(view.dims))


def ranking(view: View) -> Table:
    rows = view.ranking if len(view.ranking) > 1 and len(view.places) > 1 else []
    columns = {"mean power ± SE": _mean("mean_power"), "mean rank": _plain("mean_rank", 2)}
    scenarios = rows[0]["ranked_scenarios"] if rows else 0
    return _table(f"Ranking over {counted(scenarios, 'scenario')}", ["detector"], rows, columns)


def misses(view: View) -> Table:
    columns = {
        "too few loci": _plain("too_few"),
        "extra loci": _plain("extra"),
        "wrong loci": _plain("wrong"),
    }
    note = (
        "Shares of replicates. Too few: only causal SNPs, but not all. Extra: all of them, "
        "and others. Wrong: some are lacking, and others are there."
    )
    return _table("How selections miss", [*view.dims, "detector"], view.cells, columns, note)


def false_positives(view: View, *, without_interaction: bool = False) -> Table:
    rows = [row for row in view.cells if not (without_interaction and row["model_interacts"])]
    columns = {
        "true null rejected": _bounded("false_positive_rate"),
        "interaction claimed": _bounded("false_interaction_rate"),
        "any noise SNP": _bounded("noise_rate"),
        "noise SNPs": _plain("noise_selected", 2),
    }
    note = (
        "Shares of replicates, with 95% intervals. A method with a p-value reports its selection "
        f"only when p ≤ {view.experiment['alpha']:g}; one without always does. Claims of "
        "interaction are counted where the model is additive on the logit scale."
    )
    return _table("False positives", [*view.dims, "detector"], rows, columns, note)


def size_matched(view: View) -> Table:
    experiment = view.experiment
    rows = view.cells if "matched_power" in view.result else []
    columns = {"power (95% CI)": _bounded("matched_power"), "threshold": _plain("threshold", 4)}
    null = experiment["calibration_null"].replace("_", " ")
    note = (
        "The causal SNPs are found and the statistic passes a threshold set on "
        f"{experiment['calibration']:,} replicates with {null}. The interval includes the "
        "threshold's error. For a model with no effect, this is the false-positive rate."
    )
    title = f"Power at a false-positive rate of {experiment['alpha']:g}"
    return _table(title, [*view.dims, "detector"], rows, columns, note)


def prediction(view: View) -> Table:
    rows = [
        row for row in view.cells if np.isfinite([row["prediction_error"], row["true_error"]]).any()
    ]
    columns = {
        "CV error ± SE": _mean("prediction_error"),
        "true error ± SE": _mean("true_error"),
        "best attainable": _plain("best_error"),
        "sensitivity": _plain("sensitivity"),
        "specificity": _plain("specificity"),
        "AUC": _plain("auc"),
    }
    note = (
        "Errors are balanced; for a trait they are the share of variance left unexplained. Each "
        "method's cross-validation has its own bias, so compare methods by the true error, which "
        "like the columns after it is measured on fresh people."
    )
    return _table("Prediction", [*view.dims, "detector"], rows, columns, note)


def comparisons(view: View) -> Table:
    columns: dict[str, Column] = {
        "power difference (95% CI)": _bounded("power_difference", signed=True),
        "wins:losses": lambda row: f"{row['wins']}:{row['losses']}",
        "McNemar p": lambda row: p_value(row["mcnemar_p"]),
        "Holm p": lambda row: p_value(row["mcnemar_holm"]),
        "Yates p": lambda row: p_value(row["yates_p"]),
    }
    note = (
        "Each p-value tests equal power. Holm's adjustment covers the pairs of one scenario. "
        "Yates's test ignores the pairing, and is given for comparison with papers that use it."
    )
    rows = [row for row in view.pairs if row["pairs"]]
    return _table("Differences in power", [*view.dims, "detector", "rival"], rows, columns, note)


def error_comparisons(view: View) -> Table:
    columns: dict[str, Column] = {
        "true error difference (95% CI)": _bounded("true_error_difference", signed=True),
        "true error pairs": lambda row: f"{row['true_error_pairs']:,}",
        "CV error difference (95% CI)": _bounded("error_difference", signed=True),
        "CV error pairs": lambda row: f"{row['error_pairs']:,}",
    }
    rows = [row for row in view.pairs if row["error_pairs"] or row["true_error_pairs"]]
    note = "Paired by replicate. A replicate on which either method failed is left out."
    return _table("Differences in error", [*view.dims, "detector", "rival"], rows, columns, note)


def cochran(view: View) -> Table:
    tests = zip(view.places, view.array("cochran_q"), view.array("cochran_p"), strict=True)
    rows = [place | {"q": q, "p": p} for place, q, p in tests if len(view.detectors) > 2]
    columns: dict[str, Column] = {"Q": _plain("q", 1), "p": lambda row: p_value(row["p"])}
    return _table("Cochran's test that all methods have equal power", view.dims, rows, columns)


def published(view: View, *, differing: bool = False) -> Table:
    paper = view.experiment["published"] or {"source": "", "replicates": 0}
    columns: dict[str, Column] = {
        "published": lambda row: row["published"] + (f" ({row['says']})" if row["says"] else ""),
        "kind": lambda row: row["kind"],
        "computed": lambda row: row["computed"],
        "expected": lambda row: row["expected"],
        "verdict": lambda row: "agrees" if row["agrees"] else "DIFFERS",
    }
    agreeing = sum(row["agrees"] for row in view.published)
    title = f"{paper['source']}: {agreeing} of {len(view.published)} published values agree"
    note = (
        f"Expected: the central 95% of what a study of {paper['replicates']} replicates would show "
        "given ours, so up to one right value in twenty differs by chance."
    )
    if changes := [
        o for o in view.record["overrides"] if not o.startswith(("replicates=", "seed="))
    ]:
        note += f" This study departs from its experiment file: {' '.join(changes)}."
    rows = [row for row in view.published if not (differing and row["agrees"])]
    return _table(title, [*view.dims, "quantity"], rows, columns, note)


def models(view: View) -> Table:
    rows = []
    for place, scenario in zip(view.places, view.record["scenarios"], strict=True):
        if "facts" in scenario:
            model = view.record["models"][scenario["model"]][scenario["table"]]
            rows.append(place | scenario["facts"] | {"about": model["description"]})
    columns: dict[str, Column] = {
        "prevalence": _plain("model_prevalence", 4),
        "h²": _plain("model_heritability", 4),
        "best error": _plain("best_error"),
        "description": lambda row: row["about"] or _DASH,
    }
    note = "Exact values. h² is on the observed scale; for a trait, prevalence is its mean."
    return _table("Models", view.dims, rows, columns, note)


def methods(view: View) -> Table:
    def settings(row: Row) -> str:
        chosen = row["options"] | view.experiment["methods"][row["detector"]]
        varied = {dim.rpartition(".")[2] for dim in view.dims}
        return ", ".join(f"{k}={v}" for k, v in chosen.items() if k not in varied) or _DASH

    rows = [{"detector": label} | method for label, method in view.record["methods"].items()]
    columns: dict[str, Column] = {
        "what it is": lambda row: row["summary"],
        "settings": settings,
        "missing calls": lambda row: row["missing"],
        "null hypothesis": lambda row: row["null"],
    }
    return _table("Methods", ["detector"], rows, columns)


def _table(
    title: str,
    keys: Sequence[str],
    rows: Sequence[Row],
    columns: Mapping[str, Column],
    note: str = "",
    *,
    sparse: bool = True,
) -> Table:
    """Format rows, leaving out the columns, and if `sparse` the rows, that hold no value."""
    cells = [[column(row) for column in columns.values()] for row in rows]
    filled = [i for i in range(len(columns)) if any(line[i] != _DASH for line in cells)]
    body = [
        [*(str(row[key]) for key in keys), *(line[i] for i in filled)]
        for row, line in zip(rows, cells, strict=True)
        if not sparse or set(line) != {_DASH}
    ]
    names = ["method" if key == "detector" else key for key in keys]
    return Table(title, [*names, *(list(columns)[i] for i in filled)], body, note, len(keys))


def _power(row: Row) -> str:
    if not math.isnan(row["power"]):
        return _bounded("power")(row)
    if row["reason"] == LEFT_OUT:
        return LEFT_OUT
    return "not applicable" if row["n"] else "infeasible" if row["reason"] else "not run"


def _plain(name: str, digits: int = 3) -> Column:
    return lambda row: number(row[name], digits)


def _bounded(name: str, *, signed: bool = False) -> Column:
    return lambda row: interval(row[name], row[f"{name}_low"], row[f"{name}_high"], signed=signed)


def _mean(name: str) -> Column:
    def formatted(row: Row) -> str:
        error = row[f"{name}_se"]
        return number(row[name]) + ("" if math.isnan(error) else f" ± {error:.3f}")

    return formatted
