#!/usr/bin/env python3
"""Write src/returnn/returnn_facts.txt from the RETURNN and TensorFlow that this Python imports.

Where that RETURNN is MiniReturnn, it writes mini_returnn_facts.txt, without the sections about TensorFlow.

The file holds names, defaults and types only. It has sections in brackets and tab-separated fields:

    [layer] [loss] [cell] [dataset]   name, Python name, bases, signatures along the chain, `open` or `closed`
    [signatures]                      an id on a line of its own, then a line for each parameter: name, default, type
    [options]                         name (`*` stands for a computed part), getters, folders that read it
    [optimizers]                      name
    [aliases]                         old module name, module
    [modules]                         module, its names (none where they could not be listed)
"""

from __future__ import annotations

import argparse
import ast
import importlib
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

GETTERS = {
    *("has", "is_typed", "is_true", "is_of_type", "get_of_type", "value", "typed_value", "opt_typed_value"),
    *("int", "bool", "bool_or_other", "float", "list", "int_list", "float_list", "int_pair"),
}
TENSORFLOW_MODULES = ["", ".nn", ".math", ".experimental.numpy", ".compat.v1", ".compat.v1.nn"]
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
    defaults = [None] * (len(spec.args) - len(spec.defaults)) + list(spec.defaults) + list(spec.kw_defaults)
    for argument, default in list(zip(spec.args + spec.kwonlyargs, defaults, strict=True))[1:]:
        kind = spell_type(argument.annotation) if argument.annotation else normal_type(documented.get(argument.arg, ""))
        yield Parameter(argument.arg, ast.unparse(default) if default else "", kind)


def signature_chain(cls: type) -> tuple[list[tuple[str, tuple[Parameter, ...]]], bool]:
    """The keywords that a caller may give, by the class that takes them, and whether there may be more."""
    chain = []
    before = Forwarding()
    is_open = False
    for owner in cls.__mro__[:-1]:
        if "__init__" not in vars(owner):
            continue
        function = ast.parse(textwrap.dedent(inspect.getsource(vars(owner)["__init__"]))).body[0]
        assert isinstance(function, ast.FunctionDef)
        own = [p for p in list(own_parameters(function))[before.positional :] if p.name not in before.given]
        own = [p._replace(default="...") if p.name in before.filled and not p.default else p for p in own]
        step = read_forwarding(function)
        hidden = before.given | {p.name for p in own}
        own += [Parameter(name, "...", "") for name in sorted(step.taken - hidden)]
        chain.append((owner.__name__, tuple(own)))
        is_open |= step.escapes
        if not step.to_base:
            break
        before = Forwarding(
            positional=step.positional, given=hidden | step.given | step.taken, filled=before.filled | step.filled
        )
    return chain, is_open


def registered_datasets() -> dict[str, dict[str, type]]:
    datasets = importlib.import_module("returnn.datasets.basic")
    # Each registry fills itself on the first look-up.
    datasets.get_dataset_class("HDFDataset")
    return {"dataset": datasets._dataset_classes}


def registered_classes() -> dict[str, dict[str, type]]:
    layers = importlib.import_module("returnn.tf.layers.basic")
    rec = importlib.import_module("returnn.tf.layers.rec").RecLayer
    layers.get_layer_class("copy")
    layers.get_loss_class("ce")
    rec.get_rnn_cell_class("gru")
    return {
        "layer": layers._LayerClassDict,
        "loss": layers._LossClassDict,
        "cell": rec._rnn_cells_dict,
        **registered_datasets(),
    }


def class_sections(families: dict[str, dict[str, type]]) -> Iterator[str]:
    ids: dict[tuple[str, tuple[Parameter, ...]], str] = {}
    for family, classes in families.items():
        yield f"[{family}]"
        for name, cls in sorted(classes.items()):
            chain, is_open = signature_chain(cls)
            for owner, parameters in chain:
                variants = sum(known == owner for known, _ in ids)
                ids.setdefault((owner, parameters), f"{owner}#{variants}" if variants else owner)
            bases = " ".join(base.__name__ for base in cls.__mro__[1:-1])
            signatures = " ".join(ids[link] for link in chain)
            yield "\t".join([name, cls.__name__, bases, signatures, "open" if is_open else "closed"])
    yield "[signatures]"
    for (_, parameters), signature in sorted(ids.items(), key=lambda item: item[1]):
        yield signature
        yield from (("\t" + "\t".join(parameter)).rstrip() for parameter in parameters)


def key_pattern(node: ast.expr) -> str | None:
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or "*" for part in node.values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and (template := text_of(node.left)):
        return re.sub(r"%\w", "*", template)
    return text_of(node)


def option_reads(tree: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """The key and the getter of each read of a global option."""
    for node in ast.walk(tree):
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


def option_section(package: Path, tools: Path) -> Iterator[str]:
    getters, readers = defaultdict(set), defaultdict(set)
    files = [(file, file.relative_to(package).parts[0]) for file in package.rglob("*.py")]
    for file, folder in files + [(file, "tools") for file in tools.glob("*.py")]:
        for key, getter in option_reads(ast.parse(file.read_bytes())):
            if (name := key_pattern(key)) and re.search("[a-z]", name):
                getters[name].add(getter)
                readers[name].add(folder if folder in ("tf", "torch", "jax", "tools") else "common")
    yield "[options]"
    for name in sorted(getters):
        yield "\t".join([name, " ".join(sorted(getters[name])), " ".join(sorted(readers[name]))])


def try_import(name: str) -> Any:
    """None for a module that needs a package which is not installed, or that starts a program."""
    if name.startswith("returnn.extern.") or name == "returnn.__setup__":
        return None
    try:
        return importlib.import_module(name)
    except Exception:  # a module may fail in any way while it is imported
        return None


def tensorflow_sections() -> Iterator[str]:
    updater = importlib.import_module("returnn.tf.updater")
    updater.get_optimizer_class("adam")
    yield "[optimizers]"
    yield from sorted(updater._OptimizerClassesDict)
    yield "[aliases]"
    aliases = importlib.import_module("returnn.__old_mod_loader__").old_to_new_mod_mapping
    yield from (f"{old}\treturnn.{new}" for old, new in sorted(aliases.items()))


def module_section(package: Path, tensorflow_modules: list[str]) -> Iterator[str]:
    paths = [file.relative_to(package.parent).with_suffix("") for file in package.rglob("*.py")]
    names = {".".join(path.parts).removesuffix(".__init__") for path in paths}
    names |= {".".join(path.parent.parts) for path in paths}  # a folder needs no __init__.py
    modules = {name: try_import(name) for name in sorted(names) if all(map(str.isidentifier, name.split(".")))}
    for suffix in tensorflow_modules:
        modules["tensorflow" + suffix] = importlib.import_module("tensorflow")
        for part in suffix.split(".")[1:]:
            modules["tensorflow" + suffix] = getattr(modules["tensorflow" + suffix], part)
    yield "[modules]"
    for name, module in sorted(modules.items()):
        computed = module is None or (name.startswith("returnn") and "__getattr__" in vars(module))
        listed = [] if computed else sorted(set(dir(module)) - {"__builtins__", "__cached__", "__warningregistry__"})
        yield f"{name}\t{' '.join(listed)}".rstrip()


def returnn_sections(package: Path, tools: Path) -> Iterator[str]:
    yield "[versions]"
    yield f"returnn\t{importlib.import_module('importlib.metadata').version('returnn')}"
    yield f"tensorflow\t{importlib.import_module('tensorflow').__version__}"
    yield f"behavior\t{importlib.import_module('returnn.util.basic').BehaviorVersion._latest_behavior_version}"
    yield from class_sections(registered_classes())
    yield from option_section(package, tools)
    yield from tensorflow_sections()
    yield from module_section(package, TENSORFLOW_MODULES)


def mini_sections(package: Path, tools: Path) -> Iterator[str]:
    yield from class_sections(registered_datasets())
    yield from option_section(package, tools)
    yield from module_section(package, [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tools", type=Path, required=True, help="the tools folder of the same RETURNN's source")
    parser.add_argument("--output", type=Path)
    args = parser.parse_args()
    package = Path(inspect.getfile(importlib.import_module("returnn"))).parent
    is_mini = not (package / "tf").is_dir()
    lines = [
        "# Generated by scripts/generate_facts.py, which describes the format. Do not edit.",
        *(mini_sections if is_mini else returnn_sections)(package, args.tools),
    ]
    name = "mini_returnn_facts.txt" if is_mini else "returnn_facts.txt"
    (args.output or Path(__file__).parent.parent / "src/returnn" / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
