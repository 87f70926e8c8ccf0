"""No call loses a file, or a part of one."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import BROKEN, FIXABLE, PROGRAM, SOUND, SPARE, lint, report, write


def listed(path="known.json"):
    return [(entry["file"], entry["rule"]) for entry in json.loads(Path(path).read_text())["findings"]]


@pytest.mark.parametrize(
    "call",
    [
        "check --write-baseline a.config b.config",
        "check --write-baseline report.json",
        "check -o a.config b.config",
        "check -o link b.config",
        "check -o plain plain",
        "check -o known.json",
        "check -o returnn-lint.toml",
        "shapes a.config -o a.config",
        "graph a.config -o module.py",
        "export a.config -o a.config",
        "export a.config -o b.config",
    ],
)
def test_a_file_of_another_kind_is_not_replaced(call):
    write("a.config", SOUND), write("b.config", BROKEN), write("module.py", "x = 1\n"), write("plain", "task train\n")
    write("returnn-lint.toml", "version = 1\n"), Path("link").symlink_to("a.config")
    lint("check", "--write-baseline", "known.json", "--output-format", "json", "-o", "report.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "would replace" in lint(*call.split(), status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_our_own_output_is_replaced():
    write("a.config", SOUND)
    for call in ["check -o out.txt", "export a.config -o out.config", "check --write-baseline known.json"] * 2:
        lint(*call.split())


def test_the_baseline_keeps_what_was_not_checked():
    write("x/a.config", BROKEN), write("y/b.config", BROKEN), write("y/c.config", SPARE)
    lint("check", "--write-baseline", "known.json")
    whole = listed()
    assert len(whole) == 3
    lint("check", "mistyped", "--write-baseline", "known.json", status=2)
    lint("check", "--write-baseline", "../known.json", cwd="x")
    lint("check", "--select", "unused-layer", "--write-baseline", "known.json")
    assert listed() == whole
    write("x/a.config", SOUND), Path("y/c.config").unlink()
    lint("check", "x", "--write-baseline", "known.json")
    assert listed() == [("y/b.config", "unknown-layer")]


def test_without_a_name_the_baseline_is_that_of_the_settings():
    write("x/a.config", BROKEN)
    assert "needs the name" in lint("check", "--write-baseline", status=2).stderr
    write("returnn-lint.toml", 'baseline = "known.json"')
    lint("check", "--write-baseline", cwd="x")
    assert listed() == [("x/a.config", "unknown-layer")]
    lint("check")


def test_a_file_with_hard_links_keeps_its_text_and_its_findings():
    os.link(write("a.config", FIXABLE), "copy")
    done = lint("check", "--fix", status=2)
    assert "hard links" in done.stderr
    assert "unassigned-static-dim" in done.stdout
    assert "Fixed" not in done.stdout
    assert Path("a.config").read_text() == FIXABLE
    assert Path("a.config").samefile("copy")


def test_a_failed_write_leaves_no_temporary_file():
    write("a.config", FIXABLE)
    result = report("--fix", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
    assert (result["summary"]["errors"], result["summary"]["fixed"]) == (1, 0)
    assert (os.listdir(), Path("a.config").read_text()) == (["a.config"], FIXABLE)


def start_fixing(*arguments):
    return subprocess.Popen([PROGRAM, "check", "--fix", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_an_edit_saved_meanwhile_is_kept():
    """Through a pipe, the program reads the old text while the name stands for the new one already."""
    os.mkfifo("a.config")
    with start_fixing("a.config") as process:
        with open("a.config", "w") as pipe:
            os.replace(write("saved", FIXABLE + "# Mine.\n"), "a.config")
            pipe.write(FIXABLE)
        assert b"was changed" in process.communicate(timeout=60)[1]
    assert (process.returncode, os.listdir()) == (2, ["a.config"])
    assert Path("a.config").read_text() == FIXABLE + "# Mine.\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_temporary_file(number):
    names = [write(f"{index}.config", FIXABLE + "#" * 300_000).name for index in range(200)]
    with start_fixing("-j2") as process:
        deadline = time.monotonic() + 60
        while len(os.listdir()) == len(names) and process.poll() is None and time.monotonic() < deadline:
            pass
        process.send_signal(number)
        process.communicate(timeout=60)
    assert process.returncode in (-number, 0)
    assert sorted(os.listdir()) == sorted(names)
