"""Spread one large analysis over the cores, unless they are already busy with others."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


@cache
def allowed_cores() -> int:
    """The cores this process may use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def threads() -> int:
    """How many threads an analysis may use here."""
    return _limit.get() or allowed_cores()


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Allow analyses at most `count` threads within the block; None allows every core."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def spread(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Return `function` of each item, in order, computed on threads.

    Starting threads costs about 0.2 ms, so pass small work as one item. Keep each item under a
    second or so, since Ctrl-C waits for those under way.
    """
    work = list(items)
    count = min(threads(), len(work)) if len(work) > 1 else 1
    if count == 1:
        return [function(item) for item in work]
    with ThreadPoolExecutor(count, initializer=_limit.set, initargs=(1,)) as pool:
        return list(pool.map(function, work))
