"""What commands say on standard error: log messages and a progress bar."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from powerstudy.words import duration

Update = Callable[[tuple[int, int, float | None]], None]
LOG_EVERY_SECONDS = 15


class _Stderr(logging.Handler):
    """Looks `sys.stderr` up at each message, since a progress bar puts its own in place."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Show what the library logs, such as the notice of first compilation."""
    logger, handler = logging.getLogger("powerstudy"), _Stderr()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def progress_bar(title: str, unit: str = "datasets") -> Iterator[Update]:
    """Yield a function of `(done, total, seconds_left)`: a bar on a terminal, else a few lines."""

    def words(done: int, total: int, seconds_left: float | None) -> str:
        left = "" if seconds_left is None else f", {duration(max(seconds_left, 1))} remaining"
        return f"{done:,} of {total:,} {unit}{left if done < total else ''}"

    if not sys.stderr.isatty():
        last = time.monotonic() + 2 - LOG_EVERY_SECONDS  # quick work needs only its last line

        def write_line(state: tuple[int, int, float | None]) -> None:
            nonlocal last
            due = state[2] is not None and time.monotonic() - last >= LOG_EVERY_SECONDS
            if due or 0 < state[0] == state[1]:
                last = time.monotonic()
                print(f"{title}: {words(*state)}", file=sys.stderr)

        yield write_line
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = [TextColumn(f"{{task.fields[{name}]}}", markup=False) for name in ("title", "words")]
    with Progress(columns[0], BarColumn(), columns[1], console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=None, title=title, words="")
        yield lambda state: bar.update(
            task, completed=state[0], total=state[1], words=words(*state)
        )
