"""The facts about one release, from the summaries of its files."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from importlib.util import resolve_name
from typing import NamedTuple

from facts.signatures import Forwarding, text_of
from facts.summary import Class, Summary

MODULE_ATTRIBUTES = {"__doc__", "__file__", "__loader__", "__name__", "__package__", "__spec__"}
LAYERS, RECURRENT = "returnn.tf.layers.basic", "returnn.tf.layers.rec"


class Fact(NamedTuple):
    section: str
    head: str  # tab-separated fields, of which the first is the key
    word: str = ""  # facts that differ only in this share a line


class Place(NamedTuple):
    """A class. It has no module where it is not RETURNN's."""

    module: str
    name: str


def module_name(path: str, old_modules: dict[str, str]) -> str | None:
    """Until August 2020 the modules lay side by side. They are listed under the names that they got then."""
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    if parts[-1] == "_setup_info_generated":
        return None
    if parts[0] == "returnn":
        return ".".join(parts) if all(map(str.isidentifier, parts)) and "extern" not in parts[:-1] else None
    return "returnn." + old_modules[parts[0]] if len(parts) == 1 and parts[0] in old_modules else None


class Release:
    def __init__(self, files: dict[str, Summary], old_modules: dict[str, str]) -> None:
        self.files = files
        self.old_modules = old_modules
        self.modules: dict[str, Summary] = {}
        self.packages = {"returnn"}
        # `rnn.py` stayed beside the package that took over its code.
        for path in sorted(files, key=lambda path: (path.startswith("returnn/"), path)):
            if name := module_name(path, old_modules):
                self.modules[name] = files[path]
                self.packages |= {name.rsplit(".", up)[0] for up in range(path.endswith("__init__.py") ^ 1, 9)}
        self.types: dict[Fact, str] = {}

    def absolute(self, module: str, path: str) -> str:
        if path.startswith("."):
            return resolve_name(path, module if module in self.packages else module.rpartition(".")[0])
        first, dot, rest = path.partition(".")
        return f"returnn.{self.old_modules[first]}{dot}{rest}" if first in self.old_modules else path

    def names_in(self, module: str, depth: int = 0) -> set[str]:
        """`*` stands for names that cannot be listed."""
        summary = self.modules.get(module)
        if summary is None or summary.is_computed or depth > 5:
            return {"*"}
        names = set(summary.names)
        for star in (self.absolute(module, path) for path in summary.stars):
            exported = self.modules[star].exported if star in self.modules else None
            names.update(exported or (name for name in self.names_in(star, depth + 1) if not name.startswith("_")))
        return {"*"} if "*" in names else names

    def find(self, module: str, written: str, depth: int = 0) -> Place:
        """The class that a dotted name means in a module."""
        first, dot, rest = written.partition(".")
        summary = self.modules.get(module)
        if summary is None or depth > 5:
            return Place("", written.rpartition(".")[2])
        if written in summary.classes:
            return Place(module, written)
        if first in summary.imports:
            home, _, name = self.absolute(module, summary.imports[first] + dot + rest).rpartition(".")
            return self.find(home, name, depth + 1)
        found = (self.find(self.absolute(module, star), written, depth + 1) for star in summary.stars)
        return next((place for place in found if place.module), Place("", written.rpartition(".")[2]))

    def class_at(self, place: Place) -> Class:
        return self.modules[place.module].classes[place.name]

    def lineage(self, place: Place) -> list[Place]:
        """The class and its bases. A base that several share comes last, as in Python's order."""
        bases = [self.find(place.module, base) for base in self.class_at(place).bases] if place.module else []
        order = [place, *(each for base in bases if base != place for each in self.lineage(base))]
        return [each for each in reversed(dict.fromkeys(reversed(order))) if each.name != "object"]

    def constant(self, lineage: list[Place], name: str) -> str | None:
        values = (self.class_at(place).constants.get(name) for place in lineage if place.module)
        return text_of(next((value for value in values if value is not None), None))

    def classes_in(self, module: str, base: str) -> Iterator[tuple[str, list[Place]]]:
        """Those that a module defines or imports, and that have a base whose name matches."""
        summary = self.modules.get(module, Summary())
        starred = [name for star in summary.stars for name in self.names_in(self.absolute(module, star))]
        for name in [*summary.classes, *summary.imports, *starred]:
            lineage = self.lineage(self.find(module, name))
            if lineage and lineage[0].module and any(re.fullmatch(base, place.name) for place in lineage):
                yield name, lineage

    def class_facts(self, family: str, name: str, lineage: list[Place]) -> Iterator[Fact]:
        """Follows `**kwargs` from each `__init__` to the next."""
        chain, withheld, filled = [], [], []
        before = Forwarding(to_base=True)
        is_open = False
        for place in lineage:
            is_open |= before.to_base and not place.module and place.name != "Generic"
            cls = self.class_at(place) if place.module and before.to_base else None
            if cls is None or cls.parameters is None:
                continue
            chain.append(cls.name)
            for at, parameter in enumerate(cls.parameters):
                fact = Fact("signatures", f"{cls.name}\t{parameter.name}\t{parameter.default}")
                self.types[fact] = parameter.type
                yield fact
                if at < before.positional or parameter.name in before.given:
                    withheld.append(f"{cls.name}.{parameter.name}")
                elif parameter.name in before.filled and not parameter.default:
                    filled.append(f"{cls.name}.{parameter.name}")
            step = cls.forwarding
            own = {parameter.name for parameter in cls.parameters}
            yield from (Fact("signatures", f"{cls.name}\t{taken}\t...") for taken in sorted(step.taken - own))
            is_open |= step.escapes
            before = Forwarding(
                step.to_base, False, step.positional, before.given | step.given, before.filled | step.filled
            )
        lists = [[place.name for place in lineage[1:]], chain, withheld, filled]
        yield Fact(family, "\t".join([name, lineage[0].name, *map(" ".join, lists), "open" if is_open else "closed"]))

    def registry(self, module: str, function: str) -> list[ast.AST]:
        node = self.modules.get(module, Summary()).registries.get(function)
        return list(ast.walk(node)) if node else []

    def registered(self, base: str, attribute: str, function: str) -> dict[str, list[Place]]:
        """The layers or losses of the modules that `function` imports, and the aliases in its dict."""
        modules, classes = [LAYERS], {}
        for node in self.registry(LAYERS, function):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = (
                    "." * node.level + (f"{node.module}." if node.module else "")
                    if isinstance(node, ast.ImportFrom)
                    else ""
                )
                modules += [self.absolute(LAYERS, start + alias.name) for alias in node.names]
            elif isinstance(node, ast.Dict):
                for key, value in zip(node.keys, node.values, strict=True):
                    classes[str(text_of(key))] = self.lineage(self.find(LAYERS, ast.unparse(value)))
        for module in modules:
            for _, lineage in self.classes_in(module, base):
                if name := self.constant(lineage, attribute):
                    classes[name] = lineage
        return classes

    def datasets(self) -> dict[str, list[Place]]:
        lists = [
            node for node in self.registry("returnn.datasets.basic", "get_dataset_class") if isinstance(node, ast.List)
        ]
        classes: dict[str, list[Place]] = {}
        for name in (str(text_of(item)) for node in lists for item in node.elts):
            module = self.absolute("", name) if name in self.old_modules else f"returnn.datasets.{name}"
            classes = dict(self.classes_in(module, "Dataset")) | classes
        return classes

    def cells(self) -> dict[str, list[Place]]:
        found = [*self.classes_in(RECURRENT, "RNNCell"), *self.classes_in("returnn.tf.native_op", "RecSeqCellOp")]
        return {name.removesuffix("Cell").lower(): lineage for name, lineage in found if name != "BaseRNNCell"}

    def option_facts(self) -> Iterator[Fact]:
        for path, summary in self.files.items():
            folder = "tools" if path.startswith("tools/") else f"{module_name(path, self.old_modules)}.".split(".")[1]
            reader = folder if folder in ("tf", "torch", "jax", "tools") else "common"
            yield from (Fact("options", f"{name}\t{reader}", getter) for name, getter in summary.options)

    def module_facts(self) -> Iterator[Fact]:
        for module in self.modules.keys() | self.packages:
            names = self.names_in(module) if module in self.modules else set()
            if "*" not in names:
                names |= MODULE_ATTRIBUTES | ({"__path__"} if module in self.packages else set())
            yield from (Fact("modules", module, name) for name in names)
        yield from (Fact("aliases", f"{old}\treturnn.{new}") for old, new in self.old_modules.items())

    def facts(self) -> Iterator[Fact]:
        families = {
            "layer": self.registered("LayerBase", "layer_class", "_init_layer_class_dict"),
            "loss": self.registered("Loss", "class_name", "_init_loss_class_dict"),
            "cell": self.cells(),
            "dataset": self.datasets(),
        }
        for family, classes in families.items():
            for name, lineage in classes.items():
                yield from self.class_facts(family, name, lineage)
        for name, _ in self.classes_in("returnn.tf.updater", r"\w*Optimizer"):
            if not name.startswith("_"):
                yield from (Fact("optimizers", each.lower()) for each in (name, name.removesuffix("Optimizer")))
        if behavior := self.modules.get("returnn.util.basic", Summary()).classes.get("BehaviorVersion"):
            # While there was only one, the class did not say so.
            latest = ast.literal_eval(behavior.constants.get("_latest_behavior_version", "1"))
            yield from (Fact("behavior", str(version)) for version in range(1, latest + 1))
        yield from self.option_facts()
        yield from self.module_facts()
