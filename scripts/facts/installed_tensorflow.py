"""The names, cells and optimizers that RETURNN takes from TensorFlow. These need an import."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Iterator
from functools import reduce

from facts.release import Fact

MODULES = ["", ".nn", ".math", ".experimental.numpy", ".compat.v1", ".compat.v1.nn"]


def member(path: str) -> object:
    found: object = reduce(getattr, path.split(".")[1:], importlib.import_module("tensorflow"))
    return found


def subclasses(module: str, base: str) -> dict[str, type]:
    wanted = member(base)
    assert isinstance(wanted, type)
    return {name: cls for name, cls in inspect.getmembers(member(module), inspect.isclass) if issubclass(cls, wanted)}


def cell_facts() -> Iterator[Fact]:
    cells = subclasses(".compat.v1.nn.rnn_cell", ".compat.v1.nn.rnn_cell.RNNCell")
    for name, cls in (cells | {"StandardLSTM": cells["LSTMCell"]}).items():
        own = cls.__name__
        yield Fact("cell", f"{name.removesuffix('Cell').lower()}\t{own}\t\t{own}\t\t\topen")
        for parameter in inspect.signature(cls).parameters.values():
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                default = "" if parameter.default is parameter.empty else repr(parameter.default)
                yield Fact("signatures", f"{own}\t{parameter.name}\t{default}")


def tensorflow_facts() -> Iterator[Fact]:
    yield from cell_facts()
    old = subclasses(".compat.v1.train", ".compat.v1.train.Optimizer")
    keras = subclasses(".keras.optimizers", ".keras.optimizers.Optimizer")
    for name in {*old, *keras, "NadamKeras"} - {"Optimizer"}:
        yield from (Fact("optimizers", each.lower()) for each in (name, name.removesuffix("Optimizer")))
    for path in MODULES:
        names = set(dir(member(path))) - {"__builtins__", "__cached__", "__warningregistry__"}
        yield from (Fact("modules", f"tensorflow{path}", name) for name in names)
