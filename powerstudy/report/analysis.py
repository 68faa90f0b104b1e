"""The page that reports an analysis of real data."""

import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from powerstudy.report import analysis_figures as figures
from powerstudy.report import analysis_tables as tables
from powerstudy.report.analysis_tables import Content
from powerstudy.report.html import write_page
from powerstudy.report.style import styled

_CHARTS_PER_GROUP = 10


def write_report(content: Content, page: Path) -> None:
    """Write the values of `Analysis.as_dict` as one page, with its figures inside it."""
    numbers = count()
    with TemporaryDirectory() as scratch, styled():

        def drawn(figure: Any) -> Path:
            path = Path(scratch, f"{next(numbers)}.png")
            figure.savefig(path)
            return path

        settings = content["settings"]
        write_page(
            page,
            "analysis.html.j2",
            title=f"Analysis of {content['source']}",
            verdict=content["verdict"],
            notes=content["notes"],
            groups=[_section(group, settings["alpha"], drawn) for group in content["groups"]],
            settings=settings,
            record="\n".join(
                f"{key}: {json.dumps(value, ensure_ascii=False)}"
                for key, value in settings.items()
                if value not in (None, [], {})
            ),
        )


def _section(group: Content, alpha: float, drawn: Callable[[Any], Path]) -> Content:
    """A group's own values, with its tables and the paths of its figures."""
    ranking = [method for method in group["methods"] if method["scores"]]
    predicting = [method for method in group["methods"] if method["roc"]]
    hits = [
        {
            "title": tables.hit_title(hit),
            "prominent": hit["significant"] or hit["inspected"],
            "remarks": tables.remarks(hit, alpha),
            "tables": tables.hit_tables(hit),
            "people": hit["people"],
            "chart": place < _CHARTS_PER_GROUP and drawn(figures.cell_chart(hit)),
        }
        for place, hit in enumerate(group["hits"])
    ]
    return group | {
        "method_table": tables.method_table(group),
        "agreement_table": len(group["methods"]) > 1 and tables.agreement_table(group),
        "pair_table": group["pairs"] and tables.pair_table(group, alpha),
        "single_table": tables.single_table(group),
        "hits": hits,
        "importance": ranking and drawn(figures.importance_figure(ranking)),
        "roc": predicting and drawn(figures.roc_figure(predicting)),
        "entropy": group["entropy"] and drawn(figures.entropy_figure(group["entropy"])),
    }
