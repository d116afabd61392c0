"""Bounds the time and the memory that templates may use."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generator.base import limits


class OverBudget(BaseException):
    """Not an `Exception`, so that no filter's own error handling can swallow it."""


class TimeBudget:
    def __init__(self) -> None:
        self.seconds = float(limits.RENDER_SECONDS)
        self._is_spending = False

    @contextmanager
    def spending(self) -> Iterator[None]:
        # A table's many small expressions run inside one spell, since setting the limits is slow.
        if self._is_spending:
            yield
            return
        started, self._is_spending = time.process_time(), True
        try:
            with _memory_ceiling(), _alarm(max(self.seconds, 0.01)):
                yield
        finally:
            self.seconds -= time.process_time() - started
            self._is_spending = False


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise OverBudget

    # Processor time, so that a busy machine gives the same verdict.
    previous = signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextmanager
def _memory_ceiling() -> Iterator[None]:
    """Too many filters and methods can build a huge string to guard each, so the kernel does."""
    usage = Path("/proc/self/statm")
    if sys.platform != "linux" or not usage.exists():
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    ceiling = int(usage.read_bytes().split()[0]) * resource.getpagesize()
    ceiling += limits.RENDER_MEMORY_BYTES
    if soft == resource.RLIM_INFINITY or ceiling < soft:
        resource.setrlimit(resource.RLIMIT_AS, (ceiling, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
