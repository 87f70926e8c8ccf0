# The package dm-tree, whose core is compiled.
from collections import defaultdict
from collections.abc import Mapping, MappingView, Sequence
from typing import Any

from _native import is_open, is_unknown, unknown

MAP_TO_NONE = object()
_NESTED = (list, tuple, dict, Mapping, Sequence, MappingView)


def is_nested(structure: Any) -> Any:
    if is_unknown(structure):
        return structure
    return isinstance(structure, _NESTED) and not isinstance(structure, (str, bytes))


def _is_mapping(structure: Any) -> bool:
    return isinstance(structure, dict) or (not isinstance(structure, (list, tuple)) and isinstance(structure, Mapping))


def _has_fields(structure: Any) -> bool:
    return isinstance(structure, tuple) and hasattr(structure, "_fields")


def _children(structure: Any) -> Any:
    if _is_mapping(structure):
        return [(key, structure[key]) for key in sorted(structure)]
    return list(zip(structure._fields, structure) if _has_fields(structure) else enumerate(structure))


def _like(structure: Any, values: list[Any]) -> Any:
    if not _is_mapping(structure):
        return type(structure)(*values) if _has_fields(structure) else type(structure)(values)
    by_key = dict(zip(sorted(structure), values))
    entries = [(key, by_key[key]) for key in structure]
    if isinstance(structure, defaultdict):
        return type(structure)(structure.default_factory, entries)
    return type(structure)(entries)


def _doubt(structure: Any) -> Any:
    """An unknown value if it is not known whether or how this is nested, or else None."""
    if is_unknown(structure):
        return structure
    return unknown("a dict with unknown keys") if isinstance(structure, dict) and is_open(structure) else None


def flatten_with_path(structure: Any) -> Any:
    if is_unknown(_doubt(structure)):
        return _doubt(structure)
    if not is_nested(structure):
        return [((), structure)]
    return [((key, *path), leaf) for key, child in _children(structure) for path, leaf in flatten_with_path(child)]


def flatten(structure: Any) -> Any:
    return [leaf for _, leaf in flatten_with_path(structure)]


def _refuse_nesting(a: Any, b: Any) -> None:
    raise ValueError(f"the structures differ: one has a '{type(a).__name__}', and one a '{type(b).__name__}'")


def _compare_level(a: Any, b: Any, check_types: bool) -> None:
    """The first one is nested."""
    if not is_nested(b):
        _refuse_nesting(a, b)
    if check_types and type(a) is not type(b) and type(a) in (list, tuple, dict) and type(b) in (list, tuple, dict):
        raise TypeError(f"the structures differ: one has a '{type(a).__name__}', and one a '{type(b).__name__}'")
    if _is_mapping(a) and _is_mapping(b) and sorted(a) != sorted(b):
        raise ValueError(f"the structures differ: one has the keys {sorted(a)}, and one {sorted(b)}")
    if len(a) != len(b):
        raise ValueError(f"the structures differ: one has {len(a)} items, and one {len(b)}")


def _walk(func: Any, path: Any, guide: Any, structures: Any, check_types: bool, is_shallow: bool) -> Any:
    nested = is_nested(guide)
    if is_unknown(nested):
        return nested
    if not nested:
        for each in () if is_shallow else structures:
            if not is_unknown(each) and each is not guide and is_nested(each):
                _refuse_nesting(guide, each)
        return func(path, *structures)
    for each in (guide, *structures):
        if is_unknown(_doubt(each)):
            return _doubt(each)
    children = _children(guide)
    for each in structures:
        if each is not guide:
            _compare_level(guide, each, check_types)
    rows = zip(children, *[children if each is guide else _children(each) for each in structures])
    return _like(
        guide,
        [
            _walk(func, (*path, key), child, [value for _, value in rest], check_types, is_shallow)
            for (key, child), *rest in rows
        ],
    )


def assert_same_structure(a: Any, b: Any, check_types: bool = True) -> None:
    _walk(lambda *_: None, (), a, [b], check_types, False)


def map_structure_with_path(func: Any, *structures: Any, check_types: bool = True) -> Any:
    return _walk(func, (), structures[0], structures, check_types, False)


def map_structure(func: Any, *structures: Any, check_types: bool = True) -> Any:
    return _walk(lambda _, *leaves: func(*leaves), (), structures[0], structures, check_types, False)


def map_structure_up_to(shallow_structure: Any, func: Any, *structures: Any, check_types: bool = True) -> Any:
    return _walk(lambda _, *leaves: func(*leaves), (), shallow_structure, structures, False, True)


def unflatten_as(structure: Any, flat_sequence: Any) -> Any:
    wanted = len(flatten(structure))
    if is_unknown(wanted) or is_unknown(flat_sequence):
        return unknown("a structure of unknown form")
    if wanted != len(flat_sequence):
        raise ValueError(f"the structure has {wanted} leaves, but gets {len(flat_sequence)} values")
    values = iter(flat_sequence)
    return map_structure(lambda _: next(values), structure)


def traverse(fn: Any, structure: Any, top_down: bool = True) -> Any:
    def descend() -> Any:
        if not is_nested(structure):
            return structure
        return _like(structure, [traverse(fn, child, top_down) for _, child in _children(structure)])

    visited = structure if top_down else descend()
    result = fn(visited)
    if result is None:
        return descend() if top_down else visited
    return None if result is MAP_TO_NONE else result
