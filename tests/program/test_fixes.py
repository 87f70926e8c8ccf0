import os
from pathlib import Path

import pytest
from support import BROKEN, FIXABLE, SOUND, lint, needs, rules, run, write


def test_fix_changes_nothing_but_the_fault():
    lines = FIXABLE.replace("\n", "\r\n").encode().splitlines(keepends=True)
    real = write("store/real.config", "")
    real.write_bytes(b"".join(lines) + "# größe\t \n# no line end".encode())
    real.chmod(0o750)
    before = real.read_bytes().splitlines(keepends=True)
    Path("link.config").symlink_to(real)
    assert rules("link.config") == ["unassigned-static-dim"]

    assert "Fixed 1 finding" in lint("check", "--fix", "link.config").stdout
    after = real.read_bytes().splitlines(keepends=True)
    [changed] = [new for old, new in zip(before, after, strict=True) if old != new]
    assert b'"out_dim": out_dim' in changed
    assert changed.endswith(b"\r\n")
    assert Path("link.config").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o750
    assert os.listdir("store") == ["real.config"]

    written = real.stat()
    lint("check", "--fix", "link.config")
    assert (real.stat().st_ino, real.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


def test_a_reader_keeps_the_whole_old_text():
    with write("a.config", FIXABLE).open() as reader:
        lint("check", "--fix")
        assert reader.read() == FIXABLE != Path("a.config").read_text()


def test_guesses_need_unsafe_fixes():
    config = write("a.config", BROKEN)
    lint("check", "--fix", status=1)
    assert config.read_text() == BROKEN
    lint("check", "--fix", "--unsafe-fixes")
    assert config.read_text() == SOUND


def test_one_fix_brings_the_next_fault_to_light():
    config = write("a.config", BROKEN.replace('"linear"', '"lineer"').replace("n_out", "n_uot"))
    lint("check", "--fix", "--unsafe-fixes")
    assert config.read_text() == SOUND


@needs("patch")
def test_diff_writes_nothing_and_patch_applies_it():
    config = write("exp/a.config", BROKEN.rstrip())
    diff = lint("check", "--diff", "--unsafe-fixes", status=1).stdout
    assert config.read_text() == BROKEN.rstrip()
    run("patch", "-p0", input=diff)
    assert config.read_text() == SOUND.rstrip()
    assert lint("check", "--diff", "--unsafe-fixes").stdout == ""


def test_standard_input_is_fixed_to_standard_output():
    for text in (BROKEN, SOUND):
        assert lint("check", "-", "--fix", "--unsafe-fixes", input=text).stdout == SOUND


def test_suppressed_findings_and_imported_modules_are_left_alone():
    texts = {
        "a.config": BROKEN + "# returnn-lint: ignore-file[unknown-layer]\n",
        "b.config": SOUND + "from shared import source\nnetwork['output']['from'] = source\n",
        "shared.py": "source = 'hiden'\n",
    }
    for name, text in texts.items():
        write(name, text)
    lint("check", "--fix", "--unsafe-fixes", status=1)
    assert {name: Path(name).read_text() for name in texts} == texts


@needs("patch", "git")
@pytest.mark.parametrize("tool", [["patch", "-p0"], ["git", "apply", "-p0"]])
@pytest.mark.parametrize("name", ["my exp/a b.config", 'größe\t"1".config'])
def test_a_diff_applies_whatever_the_name(tool, name):
    config = write(name, BROKEN)
    run(*tool, input=lint("check", "--diff", "--unsafe-fixes", config, status=1).stdout)
    assert config.read_text() == SOUND
