"""Tie a worker's life to that of the run. This is imported first, so it imports little."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


def follow(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Processes started within are deaf to Ctrl-C from birth, not only once they `follow`."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would lift the block
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def interrupts_deferred(seconds: float = 1.0) -> Iterator[None]:
    """Give the block these seconds to end before Ctrl-C is raised, and raise it whatever happens.

    Raised as a kernel returns, it would crash numba, or become an error that reads as a failed fit.
    """
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if (
        sys.platform == "win32"
        or not usual
        or threading.current_thread() != threading.main_thread()
    ):
        yield
        return
    again = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))

    def defer(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        again.start()

    signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        again.cancel()
        if again.ident:
            raise KeyboardInterrupt
