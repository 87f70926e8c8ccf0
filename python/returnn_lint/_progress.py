"""A sign of life on a terminal."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

_STDERR = 2


def _tick(activity: str, done: threading.Event) -> None:
    # Without Python's buffer and its lock, which a fork would inherit.
    for seconds in count(1):
        if done.wait(1):
            os.write(_STDERR, b"\r\x1b[K" if seconds > 2 else b"")
            return
        if seconds >= 2:
            os.write(_STDERR, f"\rreturnn-lint is {activity}, {seconds} s\x1b[K".encode())


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """After two seconds, count the time on standard error, if that is a terminal."""
    if not os.isatty(_STDERR) or os.environ.get("TERM") == "dumb":
        yield
        return
    done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(activity, done), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
