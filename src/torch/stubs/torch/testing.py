from typing import Any


def assert_close(actual: Any, expected: Any, **options: Any) -> None:
    pass
