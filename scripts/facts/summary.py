"""What one Python file defines and reads, taken from its syntax alone."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from facts.signatures import Forwarding, Parameter, own_parameters, read_forwarding, text_of

GETTERS = {
    *("has", "is_typed", "is_true", "is_of_type", "get_of_type", "value", "typed_value", "opt_typed_value"),
    *("int", "bool", "bool_or_other", "float", "list", "int_list", "float_list", "int_pair"),
}
# The functions that name the modules and aliases of a family of classes.
REGISTRIES = {"_init_layer_class_dict", "_init_loss_class_dict", "get_dataset_class"}


@dataclass
class Class:
    name: str
    bases: list[str]
    constants: dict[str, ast.expr]
    parameters: list[Parameter] | None  # None without an `__init__`
    forwarding: Forwarding


@dataclass
class Summary:
    names: set[str] = field(default_factory=set)
    exported: list[str] | None = None  # `__all__`
    is_computed: bool = False  # it has names that its syntax does not show
    imports: dict[str, str] = field(default_factory=dict)  # a name, and the dotted path that it stands for
    stars: list[str] = field(default_factory=list)
    classes: dict[str, Class] = field(default_factory=dict)
    options: set[tuple[str, str]] = field(default_factory=set)  # name and getter
    registries: dict[str, ast.FunctionDef] = field(default_factory=dict)
    old_modules: dict[str, str] = field(default_factory=dict)

    def extend(self, later: Summary) -> None:
        self.names |= later.names
        self.exported = self.exported if later.exported is None else (self.exported or []) + later.exported
        self.is_computed |= later.is_computed
        self.imports |= later.imports
        self.stars += later.stars
        self.classes |= later.classes
        self.options |= later.options
        self.registries |= later.registries
        self.old_modules |= later.old_modules


def key_pattern(node: ast.expr) -> str | None:
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or "*" for part in node.values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and (template := text_of(node.left)):
        return re.sub(r"%\w", "*", template)
    return text_of(node)


def nodes_around(tree: ast.AST, lines: list[int]) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the statements that hold none of the lines."""
    pending = [tree] if lines else []
    while pending:
        node = pending.pop()
        if not isinstance(node, ast.stmt) or any(node.lineno <= line <= (node.end_lineno or 0) for line in lines):
            yield node
            pending.extend(ast.iter_child_nodes(node))


def option_reads(nodes: Iterator[ast.AST]) -> Iterator[tuple[ast.expr, str]]:
    """The key and the getter of each read of a global option."""
    for node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            receiver = ast.unparse(node.func.value)
            if node.func.attr in GETTERS and re.search("config|cfg", receiver):
                yield node.args[0], node.func.attr
            elif node.func.attr == "get" and receiver.endswith("typed_dict"):
                yield node.args[0], "typed_value"
        elif isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith("typed_dict"):
            if isinstance(node.ctx, ast.Load):
                yield node.slice, "typed_value"
        elif isinstance(node, ast.Compare) and ast.unparse(node.comparators[0]).endswith("typed_dict"):
            yield node.left, "has"


def read_class(node: ast.ClassDef) -> Class:
    result = Class(node.name, [ast.unparse(base) for base in node.bases], {}, None, Forwarding())
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            result.parameters, result.forwarding = list(own_parameters(member)), read_forwarding(member)
        elif isinstance(member, ast.Assign | ast.AnnAssign) and isinstance(member.value, ast.Constant):
            target = member.targets[0] if isinstance(member, ast.Assign) else member.target
            result.constants[ast.unparse(target)] = member.value
    return result


def read_import(node: ast.Import | ast.ImportFrom, summary: Summary) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            name = alias.asname or alias.name.split(".")[0]
            summary.imports[name] = alias.name if alias.asname else name
        elif alias.name == "*":
            summary.stars.append("." * node.level + (node.module or ""))
        else:
            module = "." * node.level + (node.module + "." if node.module else "")
            summary.imports[alias.asname or alias.name] = module + alias.name
    summary.names |= summary.imports.keys()


def read_table(name: str, value: ast.expr | None, summary: Summary) -> None:
    if name == "__all__" and isinstance(value, ast.List | ast.Tuple):
        summary.exported = (summary.exported or []) + [text for item in value.elts if (text := text_of(item))]
    elif name == "old_to_new_mod_mapping" and value is not None:
        summary.old_modules = ast.literal_eval(value)


def read_globals(node: ast.AST, summary: Summary) -> None:
    """Follows both sides of a condition, unless an import never takes it."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        summary.names.add(node.name)
        summary.is_computed |= node.name == "__getattr__"
        if isinstance(node, ast.ClassDef):
            summary.classes[node.name] = read_class(node)
        elif isinstance(node, ast.FunctionDef) and node.name in REGISTRIES:
            summary.registries[node.name] = node
    elif isinstance(node, ast.Import | ast.ImportFrom):
        read_import(node, summary)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        summary.names.add(node.id)
    elif isinstance(node, ast.If) and re.fullmatch(r".*TYPE_CHECKING|__name__ == '__main__'", ast.unparse(node.test)):
        for child in node.orelse:
            read_globals(child, summary)
    elif not isinstance(node, ast.comprehension):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            read_table(
                ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target), node.value, summary
            )
        for part in ast.iter_child_nodes(node):
            read_globals(part, summary)


@lru_cache(maxsize=20_000)
def summarize_code(code: bytes) -> Summary:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(code)
    summary = Summary(is_computed=re.search(rb"globals\(\)(\[[^\]]*\] = |\.update\()", code) is not None)
    read_globals(tree, summary)
    lines = [
        at
        for at, line in enumerate(code.split(b"\n"), 1)
        if b"config" in line or b"cfg" in line or b"typed_dict" in line
    ]
    for key, getter in option_reads(nodes_around(tree, lines)):
        if (name := key_pattern(key)) and re.search("[a-z]", name):
            summary.options.add((name, getter))
    return summary


def summarize(code: bytes) -> Summary:
    """A commit changes few of a file's classes, so each is parsed apart, and once."""
    for pieces in (re.split(rb"\n\n(?=class |def |@)", code), [code]):
        summary = Summary()
        try:
            for piece in pieces:
                summary.extend(summarize_code(piece))
        except SyntaxError:  # the cut was in a string, or the file is for Python 2 only
            continue
        return summary
    return Summary(is_computed=True)
