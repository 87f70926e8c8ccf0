"""For each released commit, released/ has files as it read and wrote them, and calls from its manual, each after its
exit status. They must never be changed."""

import inspect
import json
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
import returnn_lint
from returnn_lint import sisyphus
from support import BROKEN, FIXABLE, ROOT, SOUND, lint, report, run, write

RELEASED = Path(__file__).parent / "released"
COMMITS = ["b2f5ea4", "665d5d5"]
CALLS = [line for commit in COMMITS for line in (RELEASED / f"{commit}.calls").read_text().splitlines()]
WORDING = {"message", "help", "notes", "title", "text"}


def open_project(commit):
    shutil.copytree(RELEASED / commit, ".", dirs_exist_ok=True)


def assert_keeps(new, old, key=""):
    """Fields may be added, and sentences reworded."""
    assert type(new) is type(old), key
    if isinstance(old, dict):
        for name in old:
            assert_keeps(new[name], old[name], name)
    elif isinstance(old, list) and key not in WORDING:
        for pair in zip(new, old, strict=True):
            assert_keeps(*pair, key)
    elif key not in WORDING:
        assert new == old, key


@pytest.mark.parametrize("commit", COMMITS)
def test_settings_baseline_and_comments_give_the_same_json(commit):
    open_project(commit)
    assert_keeps(report(status=1), json.loads(Path("report.json").read_text()))


@pytest.mark.parametrize(("commit", "config"), [("b2f5ea4", "old.cfg"), ("665d5d5", "work/sound.config")])
def test_the_baseline_is_written_as_it_was(commit, config):
    open_project(commit)
    Path("baseline.json").unlink()
    lint("check", config, "--write-baseline", "baseline.json")
    assert Path("baseline.json").read_bytes() == (RELEASED / commit / "baseline.json").read_bytes()


def test_the_shapes_of_a_model_are_the_same_json():
    open_project("665d5d5")
    shapes = lint("shapes", "work/sound.config", "--output-format", "json", "--length", "data=9").stdout
    assert_keeps(json.loads(shapes), json.loads(Path("shapes.json").read_text()))


@pytest.mark.parametrize("line", CALLS)
def test_a_call_from_the_manual(line):
    status, command = line.split(" ", 1)
    if ".svg" in command and not shutil.which("dot"):
        pytest.skip("needs dot")
    shutil.copytree(ROOT / "samples", "samples")
    for name, text in {"my": SOUND, "fixable": FIXABLE, "work/sound": SOUND, "work/broken": BROKEN}.items():
        write(f"{name}.config", text)
    run("sh", "-c", command, status=int(status))


def test_the_python_call():
    write("own.toml", "version = 1\n")
    options = {"task": "train", "epoch": 1, "overrides": {"n": 1}, "fail_on": "error"}
    passed = returnn_lint.check(write("returnn.config", SOUND), arguments=["--settings", "own.toml"], **options)
    passed.raise_if_failed()
    assert passed and (passed.findings, passed.layers, passed.layers_checked) == ((), 2, 2)
    assert "Checked 1 config" in passed.summary
    with pytest.raises(returnn_lint.CheckFailed, match="unknown-layer") as caught:
        returnn_lint.check(write("returnn.config", BROKEN)).raise_if_failed()
    [found] = caught.value.report.findings
    assert isinstance(caught.value.report, returnn_lint.Report) and isinstance(found, returnn_lint.Finding)
    assert Path(found.file).name == "returnn.config" and "hiden" in found.message and "hidden" in found.help
    assert (found.line, found.column, found.end_line, found.end_column) == (6, 44, 6, 51)
    assert (found.rule, found.severity, found.layer, found.witness) == ("unknown-layer", "error", "output", None)
    with pytest.raises(returnn_lint.UsageError):
        returnn_lint.check("absent.config")


def test_the_calls_for_sisyphus_keep_their_form():
    """test_sisyphus.py runs them, where there is a Sisyphus."""
    options = {"fail_on": "warning", "arguments": []}
    inspect.signature(sisyphus.check_graph).bind(finished=True, **options)
    inspect.signature(sisyphus.check_jobs).bind(jobs=[], **options)
    inspect.signature(sisyphus.check_job).bind(job=None, **options)
    assert all(map(callable, [sisyphus.gate(sisyphus.worker_wrapper), sisyphus.gate(fail_on="warning")]))
    for kind, names in (
        (sisyphus.JobReport, "findings layers layers_checked summary jobs unchecked"),
        (sisyphus.JobFinding, "file line rule message source occurrences"),
        (sisyphus.Occurrence, "job made_at file line layer"),
    ):
        assert set(names.split()) <= {field.name for field in fields(kind)}
