"""At each witness of a finding about a PyTorch model, the real engine fails in the finding's line."""

import json
import os
import sys
from pathlib import Path

import pytest
from examples import examples_in
from support import ROOT, report, run, write

pytest.importorskip("torch")

FAILING_RULES = {"length-mismatch", "shape-mismatch", "batch-dependent", "minimum-length", "maximum-length"}
SOURCES = os.environ.get("RETURNN_LINT_MODEL_SOURCES")
MORE = os.environ.get("RETURNN_LINT_MODELS")


def configs():
    for path in sorted(ROOT.glob("samples/*/ctc_*.config")) + (sorted(Path(MORE).glob("*.config")) if MORE else []):
        yield pytest.param(path, id=path.stem)
    for page in sorted(ROOT.glob("rules/model/*.md")):
        yield from (pytest.param(each, id=page.stem) for each in examples_in(page) if each.title == "Bad")


def batch_of(finding):
    lengths = dict(finding["witness"])
    size = lengths.pop("batch_size", 3)
    is_ragged = "differ in length" in finding["message"]
    return {key: [n - is_ragged * n * (1, 0, 2)[at % 3] // 7 for at in range(size)] for key, n in lengths.items()}


def python_path(is_mini):
    """Without SOURCES, RETURNN is the installed one."""
    engine = [Path(SOURCES, "MiniReturnn" if is_mini else "returnn")] if SOURCES else []
    return os.pathsep.join(map(str, [*engine, ROOT / "samples/recipe"]))


@pytest.mark.parametrize("config", configs())
def test_the_engine_fails_at_each_witness(config):
    path = config if isinstance(config, Path) else write(config.name, config.code)
    is_mini = "fork" in report(path, env={})["files"][0]["returnn"]
    if is_mini and not SOURCES:
        pytest.skip("RETURNN_LINT_MODEL_SOURCES names no folder with MiniReturnn")
    environment = {**os.environ, "PYTHONPATH": python_path(is_mini)}
    findings = [each for each in report(path, env=environment)["findings"] if each["rule"] in FAILING_RULES]
    witnessed = [each for each in findings if "witness" in each]
    if not witnessed:
        pytest.skip("it has no witness")
    for finding in witnessed:
        script = Path(__file__).with_name("train_one_batch.py")
        done = run(sys.executable, script, path, json.dumps(batch_of(finding)), env=environment, status=1)
        places = [f'{Path(finding["file"]).name}", line {n},' for n in range(finding["line"], finding["end_line"] + 1)]
        assert any(place in done.stderr for place in places), f"{finding}\n{done.stderr}"
