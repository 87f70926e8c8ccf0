"""A PyTorch config gets an error exactly if RETURNN cannot train it."""

import subprocess
import sys

import pytest
from examples import Example, examples_in
from support import ROOT, report, write

pytest.importorskip("torch")


def all_examples():
    for path in sorted(ROOT.glob("samples/*/torch_*.config")):
        yield pytest.param(Example(path.stem, path.name, path.read_text()), id=path.stem)
    for example in examples_in(ROOT / "tests/cases/config-torch.md"):
        yield pytest.param(example, id=example.title)


@pytest.mark.parametrize("example", all_examples())
def test_training(example):
    for name, text in example.files.items():
        write(name, text)
    path = write(example.name, example.code)
    errors = [finding["message"] for finding in report(path)["findings"] if finding["severity"] == "error"]
    real = subprocess.run([sys.executable, "-m", "returnn", path], capture_output=True, text=True, check=False)
    assert bool(errors) == (real.returncode != 0), f"the linter says {errors}, and RETURNN: {real.stdout}{real.stderr}"
