"""An analysis of real data, for the terminal."""

from textwrap import fill

from powerstudy.report import analysis_tables as tables
from powerstudy.report.analysis_tables import Content, Rows

_HITS_SHOWN = 3


def summary(content: Content) -> str:
    """The methods' answers, the sets that are significant or were asked for, and the verdict."""
    blocks = []
    for group in content["groups"]:
        blocks += [f"== {group['name']} =="] * bool(group["name"])
        blocks.append(_aligned(tables.method_rows(group)))
        shared = [
            f"{name} ({', '.join(labels)})"
            for name, labels in group["agreement"].items()
            if len(labels) > 1
        ]
        if len(group["methods"]) > 1:
            blocks.append(
                _wrapped([f"Named by several methods: {'; '.join(shared[:8]) or 'none'}."])
            )
        found = [hit for hit in group["hits"] if hit["significant"] and not hit["inspected"]]
        for hit in [hit for hit in group["hits"] if hit["inspected"]] + found[:_HITS_SHOWN]:
            lines = _wrapped(tables.remarks(hit, content["settings"]["alpha"]))
            blocks += [f"-- {tables.title(hit)} --\n{lines}", _aligned(tables.cell_rows(hit))]
            blocks += [_aligned(tables.effect_rows(hit))] * bool(hit["effects"])
    return "\n\n".join([*blocks, _wrapped(content["verdict"])])


def _aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _wrapped(lines: list[str]) -> str:
    return "\n".join(fill(line, 100, break_on_hyphens=False) for line in lines)
