"""CPython confirms the facts that the cases about the Python language state."""

import re

import pytest
from support import ROOT

PRELUDE, *CASES = re.findall(
    r"^## (.+?)\n+```python\n(.*?)^```", (ROOT / "tests/cases/python-language.md").read_text(), re.M | re.S
)


@pytest.mark.parametrize("code", [pytest.param(code, id=title) for title, code in CASES])
def test_cpython_agrees(code):
    if "import numpy" in code:
        pytest.importorskip("numpy")
    options = {"__name__": "__main__"}
    exec(PRELUDE[1] + code, options)
    assert options["network"]["output"]["n_out"] == 1
