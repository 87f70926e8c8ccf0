"""A stub takes every argument that its original takes. One that it lacked would be a false error."""

import ast
import importlib
import inspect
import re

import pytest
from support import ROOT

pytest.importorskip("torch")
pytest.importorskip("torchaudio")

STUBS = ROOT / "src/torch/stubs"


def lacking(stub, original, is_method):
    try:
        wanted = list(inspect.signature(original).parameters.values())
    except (TypeError, ValueError):
        return []
    arguments = stub.args
    positional = [each.arg for each in arguments.posonlyargs + arguments.args]
    required = positional[: len(positional) - len(arguments.defaults)]
    named = positional + [each.arg for each in arguments.kwonlyargs]
    if is_method:
        positional = [name for name in positional if name not in ("self", "cls")]
        wanted = [each for each in wanted if each.name not in ("self", "cls")]
    return [
        each.name
        for at, each in enumerate(wanted)
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        and not each.name.startswith("_")
        and (
            (each.kind != each.POSITIONAL_ONLY and each.name not in named and not arguments.kwarg)
            or (each.kind != each.KEYWORD_ONLY and at >= len(positional) and not arguments.vararg)
            or (each.default is not each.empty and each.name in required)
        )
    ]


def methods(stub, classes):
    """With those of its bases in the same file."""
    found = {}
    for base in reversed(stub.bases):
        if getattr(base, "id", None) in classes:
            found.update(methods(classes[base.id], classes))
    return found | {each.name: each for each in stub.body if isinstance(each, ast.FunctionDef)}


def pairs(path):
    name = ".".join(path.relative_to(STUBS).with_suffix("").parts)
    module = importlib.import_module(re.sub(r"\._\w*$", "", name))
    body = ast.parse(path.read_text()).body
    classes = {each.name: each for each in body if isinstance(each, ast.ClassDef)}
    for stub in body:
        if getattr(stub, "name", "_").startswith("_") or not hasattr(module, stub.name):
            continue
        original = getattr(module, stub.name)
        if isinstance(stub, ast.FunctionDef):
            yield stub.name, stub, original, False
            continue
        for name, method in methods(stub, classes).items():
            if hasattr(original, name) and (name == "__init__" or not name.startswith("_")):
                yield f"{stub.name}.{name}", method, getattr(original, name), True


def test_stubs_take_all_arguments():
    compared = {name: lacking(*rest) for path in sorted(STUBS.glob("torch*/**/*.py")) for name, *rest in pairs(path)}
    assert len(compared) > 300
    assert {name: names for name, names in compared.items() if names} == {}
