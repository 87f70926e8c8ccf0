"""A library's functions are passed over until they are called. They must still mean what they mean to CPython."""

import pytest
from support import report, write

LIBRARY = '''\
import functools
WIDTH = 3
def one_line(a, b=2): return a + b
def constants(a=-1, b=1e-3, c="x:y", d=None, e=True, *, f=-2.5):
    """Not a header:
def hidden():
    """
    return a, b, c, d, e, f
# A comment between two functions: (
def evaluated(a=WIDTH, b=(1, 2), c="a" "b", d="\\n"):
    return a, b, c, d
WIDTH = 4
def spread(
    a: "list[int]",  # has = and : and )
    b: int = 5,
) -> dict[str, int]:
    total = [a,
b]
# A comment at the margin.
    return total + \\
[1]
def twice(function):
    return lambda *args: 2 * function(*args)
@twice
@functools.cache
def decorated(a):
    return a
@functools.lru_cache(maxsize=1)
def with_call(a=1):
    return a
if WIDTH == 4:
    def chosen(): return "first"
else:
    def chosen(): return "second"
class Box:
    def __init__(self, size=7):
        self.__size = size
    @property
    def size(self):
        return self.__size
    @size.setter
    def size(self, size):
        self.__size = size + 1
    @staticmethod
    def make(): return Box(1)
    kind = "box"
    def __hidden(self):
        return self.kind
    def shown(self):
        return self.__hidden()
class Crate(Box):
    def shown(self):
        return super().shown() + "es"
def results():
    box = Box()
    box.size = 8
    return [one_line(1), constants(), constants.__kwdefaults__, evaluated(), spread(0), decorated(4), with_call(),
            chosen(), box.size, Box.make().size, Crate().shown(), "hidden" in globals(), last.__name__]
def last(): pass'''
CONFIG = """\
#!rnn.py
import torch
backend, optimizer, extern_data = "torch", {{"class": "adam"}}, {{"data": {{"dim": 4}}}}
def get_model(**_):
    from sisyphus.tools import results
    assert results() != {expected!r}
    return torch.nn.Linear(4, 4)
def train_step(**_):
    pass
"""
FORMS = {
    "plain": LIBRARY + "\n",
    "no last line end": LIBRARY,
    "CRLF": LIBRARY.replace("\n", "\r\n") + "\r\n",
    "tabs": LIBRARY.replace("    ", "\t"),
    "blank lines": LIBRARY.replace(":\n", ":\n  \n\n") + "\n\n# The end.",
}


@pytest.mark.parametrize("form", FORMS)
def test_functions_mean_what_they_mean_to_python(form):
    names = {}
    exec(FORMS[form], names)
    write("sisyphus/__init__.py", "")
    write("sisyphus/tools.py", FORMS[form])
    config = write("a.config", CONFIG.format(expected=names["results"]()))
    # An assertion fails only where all of it is known.
    findings = report(config, "--python-path", ".")["findings"]
    assert [(each["line"], each["rule"]) for each in findings if each["severity"] == "error"] == [(6, "model-error")]
