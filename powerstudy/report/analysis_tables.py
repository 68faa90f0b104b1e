"""The tables of an analysis of real data, as text, for the terminal and the page alike."""

from typing import Any

Content = dict[str, Any]
Rows = list[list[str]]
"""A table; the first row is its header."""

_SNPS_IN_AGREEMENT = 12
_PAIRS_PER_SCAN = 5
_NOT_THERE = "–"


def p_value(value: float | None) -> str:
    """A p-value to a useful number of digits."""
    if value is None:
        return _NOT_THERE
    return f"{value:.4g}" if value >= 0.001 else f"{value:.1e}" if value else "< 1e-300"


def title(hit: Content) -> str:
    """A set's name. Only a tested interaction earns the multiplication sign, in the verdict."""
    return " and ".join(hit["factors"])


def method_rows(group: Content) -> Rows:
    """Each method's choice, error and p-values."""
    rows = [["Method", "Chose", "Error", "p", "Adjusted p"]]
    for method in group["methods"]:
        chosen = ", ".join(method["selected"][:4])
        if len(method["selected"]) > 4:
            chosen += f" and {len(method['selected']) - 4} more"
        best = ", ".join(list(method["scores"])[:3])
        error = method["prediction_error"]
        rows.append(
            [
                method["label"],
                chosen or (f"(ranks first: {best})" if best else "nothing"),
                _NOT_THERE if error is None else f"{error:.3f}",
                p_value(method["p_value"]),
                p_value(method["adjusted_p"]) + " *" * method["significant"],
            ]
        )
    return rows


def agreement_rows(group: Content) -> Rows:
    """For each SNP, which methods name it, and where they rank it."""
    rows = [["SNP", "Named by", *(method["label"] for method in group["methods"])]]
    for name, labels in list(group["agreement"].items())[:_SNPS_IN_AGREEMENT]:
        rows.append([name, str(len(labels))])
        for method in group["methods"]:
            scores = method["scores"]
            rank = (
                [f"rank {sum(s > scores[name] for s in scores.values()) + 1}"]
                if name in scores
                else []
            )
            rows[-1].append(" ".join(["●"] * (method["label"] in labels) + rank))
    return rows


def pair_rows(group: Content, alpha: float) -> Rows:
    """The best pairs of each scan, and any other that is significant."""
    rows = [["Scan", "Pair", "χ²", "Nominal p", "Adjusted p"]]
    for pair in group["pairs"]:
        significant = pair["adjusted_p"] <= alpha
        if significant or sum(row[0] == pair["scan"] for row in rows) < _PAIRS_PER_SCAN:
            p_values = p_value(pair["nominal_p"]), p_value(pair["adjusted_p"]) + " *" * significant
            rows.append([pair["scan"], title(pair), f"{pair['statistic']:.2f}", *p_values])
    return rows


def single_rows(group: Content) -> Rows:
    """The best SNPs when each is tested alone."""
    return [["SNP", "Nominal p"], *([name, p_value(p)] for name, p in group["single_snps"].items())]


def cell_rows(hit: Content) -> Rows:
    """A set's counts and effects, for each cell that has anyone in it."""
    binary = hit["cells"][0]["cases"] is not None
    amounts = ["Cases", "Controls", "Odds ratio"] if binary else ["People", "Mean", "Difference"]
    rows = [[*hit["factors"], *amounts[:2], f"{amounts[2]} (95% CI)", ""]]
    for cell in hit["cells"]:
        if not cell["people"]:
            continue
        levels = [names[level] for names, level in zip(hit["levels"], cell["levels"], strict=True)]
        numbers = [f"{cell['people']:,}", f"{cell['mean']:.3g}"]
        if binary:
            numbers = [f"{cell['cases']:,}", f"{cell['people'] - cell['cases']:,}"]
        effect = "reference" if cell["reference"] else _interval(cell["effect"])
        rows.append([*levels, *numbers, effect, "sparse" * cell["sparse"]])
    return rows


def effect_rows(hit: Content) -> Rows:
    """A set's summary effects. It has no rows but the header for a single exposure."""
    binary = hit["cells"][0]["cases"] is not None
    scale = "Odds ratio" if binary else "Difference"
    exposed = [
        f"{name} {'/'.join(levels[1:])}" if len(levels) <= 3 else f"{name} not {levels[0]}"
        for name, levels in zip(hit["factors"], hit["levels"], strict=True)
    ]
    labels = {
        "additive": "per minor allele",
        "high against low": "high cells against low",
        "first only": f"only {exposed[0]}",
        "second only": f"only {exposed[-1]}",
        "both": "both of these",
        "product": "multiplicative interaction term" if binary else "interaction term",
        "RERI": "additive interaction term (RERI; 0 is none)",
    }
    return [["Comparison", f"{scale} (95% CI)", "Nominal p"]] + [
        [labels.get(name, name), _interval(effect), p_value(effect and effect["p_value"])]
        for name, effect in hit["effects"].items()
    ]


def remarks(hit: Content, alpha: float) -> list[str]:
    """Where a set came from, its test of interaction, and reasons for doubt."""
    lines = []
    if hit["found_by"]:
        standing = "" if hit["significant"] else " It is not significant, and may well be noise."
        lines.append(
            f"Put forward by {', '.join(hit['found_by'])}.{standing} "
            "Estimates are after selection, and overstate the effect."
        )
    if hit["inspected"]:
        lines.append(
            "You asked for it. Nominal p-values hold if you chose it before seeing the data."
        )
    if hit["nominal_p"] is not None:
        verdict = "significant" if hit["adjusted_p"] <= alpha else "not significant"
        whole = "" if len(hit["factors"]) == 2 else f" that all {len(hit['factors'])} interact"
        lines.append(
            f"Test beyond main effects: nominal p {p_value(hit['nominal_p'])} on {hit['df']} df. "
            f"The search-adjusted test{whole} is {verdict} (p {p_value(hit['adjusted_p'])})."
        )
    if hit["sparse_cells"]:
        lines.append(
            f"Sparse cells: {hit['sparse_cells']} of {len(hit['cells'])}. "
            "Their estimates, and the nominal p-values, are unreliable."
        )
    if hit["correlated"]:
        lines.append(
            f"These SNPs are correlated (r² {hit['r2']:.2f}); together they may tag one variant."
        )
    return lines


def _interval(effect: Content | None) -> str:
    if effect is None:
        return "not estimable"
    ends = [effect[end] for end in ("value", "low", "high")]
    plain = 0.1 <= max(map(abs, ends)) < 10_000
    value, low, high = (f"{end:.2f}" if plain else f"{end:.3g}" for end in ends)
    return f"{value} ({low} to {high})"
