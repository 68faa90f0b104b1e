"""Rows as Markdown: a list, or a grid where the rows have cases."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from benchmarks.harness import Row


def lines(rows: Iterable[Row]) -> Iterator[str]:
    """Yield a table for each run of rows that have the same columns."""
    for (in_grid, _), run in groupby(rows, lambda row: (bool(row.case), bool(row.peer))):
        for cells in _grids(list(run)) if in_grid else [_list(list(run))]:
            header, *body = zip(*(c for c in zip(*cells, strict=True) if any(c[1:])), strict=True)
            yield ""
            yield from ("| " + " | ".join(line) + " |" for line in [header, _rule(header), *body])


def time(seconds: float) -> str:
    """Three digits, in a unit that suits."""
    unit, size = ("s", 1.0) if seconds >= 0.9995 else ("ms", 1e-3)
    return f"{_digits(seconds / size, 3 if seconds >= 1e-3 else 2)} {unit}"


def ratio(times: float) -> str:
    """How many times faster we are, or, below a half, how many times slower."""
    if times >= 0.5:
        return f"{_digits(times, 3 if times >= 10 else 2)}×"
    return f"{_digits(1 / times, 2)}× slower" if times > 0 else "too short to time"


def _list(rows: list[Row]) -> list[list[str]]:
    cells = [["Work", "Time", "Memory", "Peer", "Ratio", "Target", "Note"]]
    for row in rows:
        peer, times = row.peer and f"{row.peer}: not installed", ""
        target = f"{row.target:,g}×" if row.target else ""
        if row.cost and row.peer_seconds is not None:
            peer = f"{row.peer}: {time(row.peer_seconds)}"
            times = ratio(row.peer_seconds / row.cost.seconds)
            if row.target and row.peer_seconds < row.target * row.cost.seconds:
                target += ", **missed**"
        cells.append([row.work, _times([row]), _memory([row]), peer, times, target, row.note])
    return cells


def _grids(rows: list[Row]) -> Iterator[list[list[str]]]:
    works = [list(run) for _, run in groupby(rows, lambda row: row.work)]
    for cases, alike in groupby(works, lambda run: list(dict.fromkeys(row.case for row in run))):
        cells = [["Work", *cases, "Most memory"]]
        for run in alike:
            times = [_times([row for row in run if row.case == case]) for case in cases]
            cells.append([run[0].work, *times, _memory(run)])
        yield cells


def _times(rows: list[Row]) -> str:
    return " / ".join(time(row.cost.seconds) for row in rows if row.cost) or "–"


def _memory(rows: list[Row]) -> str:
    peaks = [row.cost.memory for row in rows if row.cost and row.cost.memory is not None]
    if not peaks:
        return ""
    return f"{max(peaks) / 1e6:,.0f} MB" if max(peaks) >= 1e6 else "< 1 MB"


def _digits(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def _rule(header: tuple[str, ...]) -> list[str]:
    return ["---"] * len(header)
