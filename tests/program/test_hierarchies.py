"""Random class hierarchies behave in the linter as they do in CPython."""

import random

import pytest
from support import report, write

NAMES = ("size", "kind", "mode")
MEMBERS = (
    '{name} = "{owner}"',
    'def {name}(self):\n    return "{owner}" + getattr(super(), "{name}", str)()',
    '@property\ndef {name}(self):\n    return "{owner}.get"',
    "@property\ndef {name}(self):\n    return self.absent",
    '@cached_property\ndef {name}(self):\n    log.append("{owner}.cached")\n    return "{owner}"',
    '@classmethod\ndef {name}(cls):\n    return cls.__name__ + "{owner}"',
    '@staticmethod\ndef {name}():\n    return "{owner}.static"',
    "{name} = Reader()",
    "{name} = Guard()",
)
HOOKS = (
    'def __init__(self):\n    log.append("{owner}")\n    super().__init__()',
    'def __new__(cls):\n    log.append("{owner}.new")\n    return super().__new__(cls)',
    'def __getattr__(self, name):\n    return "{owner}?" + name if name in NAMES else object.absent',
    'def __setattr__(self, name, value):\n    super().__setattr__(name, value + "{owner}")',
    'def __delattr__(self, name):\n    log.append("{owner}.del")\n    super().__delattr__(name)',
    'def __init_subclass__(cls):\n    super().__init_subclass__()\n    log.append("{owner}>" + cls.__name__)',
    'def __add__(self, other):\n    return "{owner}+" if type(other) is type(self) else NotImplemented',
    'def __radd__(self, other):\n    return "+{owner}"',
    'def __lt__(self, other):\n    return "{owner}<"',
    "def __gt__(self, other):\n    return NotImplemented",
    'def __eq__(self, other):\n    return "{owner}=="',
    "__slots__ = ()",
)
START = """\
#!rnn.py
from functools import cached_property
use_tensorflow = True
extern_data = {"data": {"dim": 3}}
NAMES, log, classes = ("size", "kind", "mode"), [], []

class Reader:
    def __set_name__(self, owner, name):
        self.place = owner.__name__ + "." + name
    def __get__(self, instance, owner):
        return self.place + ("!" if instance is None else "")

class Guard(Reader):
    def __set__(self, instance, value):
        log.append(self.place + "=" + value)

def note(action):
    try:
        result = action()
        result = result() if callable(result) else result
        log.append(result if isinstance(result, (str, bool)) or result is None else type(result).__name__)
    except (AttributeError, TypeError) as error:
        log.append(type(error).__name__)
"""
END = """
for cls in classes:
    log.append([base.__name__ for base in cls.__mro__])
    item = cls()
    for name in NAMES:
        note(lambda: getattr(item, name))
        note(lambda: setattr(item, name, "new"))
        note(lambda: getattr(item, name))
        note(lambda: delattr(item, name))
        note(lambda: getattr(cls, name))
    for other in classes:
        note(lambda: item + other())
        note(lambda: item < other())
        note(lambda: item != other())
        note(lambda: isinstance(item, other))
"""


def program(seed):
    choose, text = random.Random(seed), START
    for number in range(5):
        parts = [choose.choice(MEMBERS).replace("{name}", name) for name in NAMES if choose.random() < 0.5]
        body = "\n".join([*parts, *choose.sample(HOOKS, 3)]).format(owner=f"C{number}")
        bases = f"classes[at] for at in {choose.sample(range(number), min(number, choose.randrange(3)))}"
        text += f"\ntry:\n    class C{number}(*[{bases} if at < len(classes)]):\n"
        text += "".join(f"        {line}\n" for line in body.splitlines())
        text += f"    classes.append(C{number})\nexcept TypeError:\n    log.append('no order')\n"
    return text + END


@pytest.mark.parametrize("seed", range(40))
def test_hierarchy(seed):
    code, names = program(seed), {}
    exec(code, names)
    # Only the second assertion fails, and it does so only if the whole log is known.
    write("a.config", f"{code}assert log == {names['log']!r}\nassert log != {names['log']!r}\n")
    errors = [finding["line"] for finding in report("a.config")["findings"] if finding["severity"] == "error"]
    assert errors == [code.count("\n") + 2]
