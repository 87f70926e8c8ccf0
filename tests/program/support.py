"""The program under test, and the configs that the tests share."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RETURNN_LINT", ROOT / "build/returnn-lint")).resolve()
# The newest RETURNN that scripts/test.sh installs.
RETURNN = ROOT / "build/returnn" / (ROOT / "tests/frontend/releases.txt").read_text().split()[-1]
needs_returnn = pytest.mark.skipif(not RETURNN.is_dir(), reason="needs the RETURNN that scripts/test.sh installs")
_CACHE = PROGRAM.parent / "CMakeCache.txt"
needs_plain_build = pytest.mark.skipif(
    _CACHE.exists() and "RETURNN_LINT_SANITIZERS:STRING=\n" not in _CACHE.read_text(),
    reason="sanitizers reserve terabytes, and hold freed memory back",
)

SOUND = """\
#!rnn.py
use_tensorflow = True
extern_data = {"data": {"dim": 40}}
network = {
    "hidden": {"class": "linear", "from": "data", "n_out": 8, "activation": "relu"},
    "output": {"class": "softmax", "from": "hidden", "n_out": 10},
}
"""
# One error, unknown-layer in line 6, with an unsafe fix that gives SOUND.
BROKEN = SOUND.replace('"from": "hidden"', '"from": "hiden"')
# One note, unused-layer.
SPARE = SOUND.replace("network = {\n", 'network = {\n    "spare": {"class": "copy", "from": "data"},\n')
# One error, unassigned-static-dim, with a safe fix.
FIXABLE = """\
#!rnn.py
from returnn.tensor import Dim, batch_dim
use_tensorflow = True
time_dim, in_dim = Dim(None, name="time"), Dim(40, name="in")
out_dim = Dim(7, name="out")
extern_data = {"data": {"dim_tags": [batch_dim, time_dim, in_dim]}}
network = {
    "output": {"class": "linear", "from": "data", "n_out": 7, "out_shape": {batch_dim, time_dim, out_dim}},
}
"""
RASR = "[*]\nlog.channel = stderr\n\n[*.lexicon]\nfile = lexicon.xml.gz\n"
PYTHON = "import sys\n\nprint(undefined_name, sys.argv)\n"


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False, **{"text": True, **options})
    assert status is None or done.returncode == status, f"{done.stdout}\n{done.stderr}"
    return done


def lint(*arguments, **options):
    return run(PROGRAM, *arguments, timeout=120, **options)


def report(*arguments, **options):
    return json.loads(lint("check", "--output-format", "json", *arguments, **{"status": None, **options}).stdout)


def rules(*arguments, **options):
    return [finding["rule"] for finding in report(*arguments, **options)["findings"]]


def checked(*arguments):
    return [file["file"] for file in report(*arguments)["files"]]


def write(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")
