"""Each release of RETURNN fails on a case of tests/frontend exactly where the linter is to report that."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import run, write
from test_frontend import CASES, PRELUDE, RELEASES, expected, path_of

pytest.importorskip("torch")


@pytest.mark.parametrize("release", RELEASES)
def test_the_release_fails_in_the_marked_lines(release):
    configs = [write(f"{number}.config", PRELUDE + code) for number, (_, code) in enumerate(CASES)]
    script = Path(__file__).with_name("step_frontend.py")
    done = run(sys.executable, script, *configs, env={**os.environ, "PYTHONPATH": str(path_of(release)[1])})
    wrong = {}
    for (title, code), failure in zip(CASES, json.loads(done.stdout.splitlines()[-1]), strict=True):
        marks = expected(PRELUDE + code)
        lines = [line for line, severity, rule in marks if severity == "error" or rule == "batch-dependent"]
        if lines != ([failure["line"]] if failure else []):
            wrong[title] = failure
    assert not wrong, json.dumps(wrong, indent=1)
