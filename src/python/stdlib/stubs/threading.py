# No second thread ever runs here.
from typing import Any


class local:
    pass


class _Lock:
    def __init__(self) -> None:
        self._depth = 0
        self._unpicklable = "a lock"

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        self._depth += 1
        return True

    def release(self) -> None:
        self._depth -= 1

    def locked(self) -> bool:
        return self._depth > 0

    __enter__ = acquire

    def __exit__(self, *details: Any) -> None:
        self.release()


Lock = RLock = _Lock
