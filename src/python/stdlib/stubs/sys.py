from typing import Any


def _version() -> Any:
    import sys

    return sys.version


class _Version:
    """Some Python from 3.8 on. What depends on which one is unknown."""

    major = 3

    def __getattr__(self, name: str) -> Any:
        return _version()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) and not index.start and index.stop in (2, 3):
            return _Start()
        return 3 if index == 0 else _version()

    def __iter__(self) -> Any:
        return iter([3, _version(), _version(), _version(), _version()])

    def __len__(self) -> int:
        return 5

    def __eq__(self, other: Any) -> Any:
        return len(other) == 5 and _version()

    def __ge__(self, other: Any) -> Any:
        return other <= (3, 8) or (other < (4,) and _version())

    def __lt__(self, other: Any) -> Any:
        return other > (3, 8) and (other >= (4,) or _version())

    __gt__ = __ge__
    __le__ = __lt__


class _Start:
    """Its first two or three numbers."""

    __ge__ = _Version.__ge__
    __lt__ = _Version.__lt__

    def __getitem__(self, index: Any) -> Any:
        return 3 if index == 0 else _version()

    def __iter__(self) -> Any:
        return _version()

    def __eq__(self, other: Any) -> Any:
        return other >= (3, 8) and _version()

    def __gt__(self, other: Any) -> Any:
        return other < (3, 8) or _version()

    def __le__(self, other: Any) -> Any:
        return other >= (3, 8) and _version()

    def __repr__(self) -> Any:
        return _version()


version_info = _Version()
