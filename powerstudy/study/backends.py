"""Where tasks run. Every back end is reached through joblib's one generator."""

import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

from powerstudy.kernels.threads import allowed_cores
from powerstudy.study.work import Done, Task, analyse


class Workers:
    """The workers of one run, started when they are first needed.

    Attributes:
        count: How many tasks run at once.
        optional: Whether small work may stay in this process, to save starting them.
        local: Whether they share this machine's cache of compiled kernels.
    """

    def __init__(self, backend: Mapping[str, Any], jobs: int | None) -> None:
        self.count = jobs or allowed_cores()
        self.optional = self.local = backend["name"] == "local"

    def map(self, tasks: Iterable[Task]) -> Iterator[Done]:
        """Yield the tasks' results as they finish."""
        from joblib import Parallel, delayed, parallel_config

        with parallel_config(
            "loky", inner_max_num_threads=1, initializer=_serve, initargs=(os.getpid(),)
        ):
            parallel = Parallel(self.count, return_as="generator_unordered", batch_size=1)
        with closing(parallel(delayed(analyse)(task) for task in tasks)) as results:
            yield from results

    def close(self) -> None:
        """Stop the workers."""


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
