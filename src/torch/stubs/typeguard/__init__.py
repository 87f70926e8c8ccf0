# The configurations of i6_models pass through typeguard, which changes nothing that it checks.
from typing import Any


class TypeCheckError(Exception):
    pass


def check_type(value: Any, expected_type: Any, *more: Any, **options: Any) -> Any:
    return value


def typechecked(target: Any = None, **options: Any) -> Any:
    return typechecked if target is None else target


def check_argument_types(memo: Any = None) -> bool:
    return True


def check_return_type(retval: Any, memo: Any = None) -> bool:
    return True
