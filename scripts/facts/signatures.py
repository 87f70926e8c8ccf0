"""What one `__init__` takes, and what it passes on."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

TYPE_SPELLINGS = {"List": "list", "Dict": "dict", "Tuple": "tuple", "Set": "set", "Type": "type", "NoneType": "None"}


class Parameter(NamedTuple):
    name: str
    default: str
    type: str


@dataclass
class Forwarding:
    """What one `__init__` does with its `**kwargs`."""

    to_base: bool = False
    escapes: bool = False  # they are taken apart in a way that cannot be followed
    positional: int = 0  # how many arguments it gives its base by position
    given: set[str] = field(default_factory=set)  # keywords that it gives its base itself
    filled: set[str] = field(default_factory=set)  # keys that it may add
    taken: set[str] = field(default_factory=set)  # keys that it removes


def text_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def spell_type(node: ast.expr) -> str:
    """One spelling for annotations and documented types: `int|None`, without module prefixes."""
    if isinstance(node, ast.BinOp):
        return f"{spell_type(node.left)}|{spell_type(node.right)}"
    if isinstance(node, ast.Subscript):
        head = spell_type(node.value)
        parts = [spell_type(p) for p in (node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice])]
        if head in ("Optional", "Union"):
            return "|".join(parts + ["None"] * (head == "Optional"))
        return head if head == "Callable" else f"{head}[{','.join(parts)}]"
    if isinstance(node, ast.Tuple):
        return f"tuple[{','.join(map(spell_type, node.elts))}]"
    if isinstance(node, ast.Attribute | ast.Name):
        name = node.attr if isinstance(node, ast.Attribute) else node.id
        return TYPE_SPELLINGS.get(name, name)
    if quoted := text_of(node):
        return normal_type(quoted)
    return ast.unparse(node)


def normal_type(text: str) -> str:
    """Empty for a type that is no Python expression, such as `(int)->str`."""
    try:
        return spell_type(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError:
        return ""


def read_forwarding(function: ast.FunctionDef) -> Forwarding:
    result = Forwarding()
    if function.args.kwarg is None:
        return result
    kwargs = function.args.kwarg.arg
    for node in ast.walk(function):
        if (
            isinstance(node, ast.Subscript)
            and isinstance(node.ctx, ast.Store)
            and ast.unparse(node.value) == kwargs
            and (key := text_of(node.slice))
        ):
            result.filled.add(key)
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
            continue
        receiver, method = ast.unparse(node.func.value), node.func.attr
        if method == "__init__" and any(k.arg is None and ast.unparse(k.value) == kwargs for k in node.keywords):
            result.to_base = True
            result.positional = len(node.args) - (not receiver.startswith("super("))
            result.given |= {k.arg for k in node.keywords if k.arg}
        elif receiver == kwargs and method in ("pop", "setdefault"):
            key = text_of(node.args[0])
            result.escapes |= key is None
            (result.taken if method == "pop" else result.filled).update([key] if key else [])
    result.escapes |= not result.to_base
    return result


def own_parameters(function: ast.FunctionDef) -> Iterator[Parameter]:
    documented = dict(
        (name, kind) for kind, name in re.findall(r":param ([^:\n]+) (\w+):", ast.get_docstring(function) or "")
    )
    spec = function.args
    positional = spec.posonlyargs + spec.args
    defaults = [None] * (len(positional) - len(spec.defaults)) + list(spec.defaults) + list(spec.kw_defaults)
    for argument, default in list(zip(positional + spec.kwonlyargs, defaults, strict=True))[1:]:
        kind = spell_type(argument.annotation) if argument.annotation else normal_type(documented.get(argument.arg, ""))
        yield Parameter(argument.arg, ast.unparse(default) if default else "", kind)
