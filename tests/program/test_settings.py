"""Settings files, suppression comments and baselines."""

import json
import random
from pathlib import Path

import pytest
from support import BROKEN, PYTHON, RASR, SOUND, SPARE, checked, lint, needs, report, rules, run, write


def test_the_nearest_settings_file_wins():
    write("pyproject.toml", '[tool.returnn-lint]\nignore = ["unknown-layer"]')
    write("strict/returnn-lint.toml", ""), write("other/pyproject.toml", "[tool.ruff]")
    write("strict/deep/a.config", BROKEN), write("other/a.config", BROKEN)
    assert [finding["file"] for finding in report()["findings"]] == ["strict/deep/a.config"]
    assert rules("a.config", cwd="other") == []
    assert len(rules("--no-settings")) == 2
    assert rules("--settings", "pyproject.toml") == []


def test_select_and_severity_and_the_flags_that_override_them():
    write("a.config", BROKEN), write("b.config", SPARE)
    write("returnn-lint.toml", 'select = ["unused-layer"]\nseverity.unused-layer = "error"')
    assert rules(status=1) == ["unused-layer"]
    assert rules("--select", "unknown-layer") == ["unknown-layer"]
    assert rules("--ignore", "unused-layer") == []
    lint("check", "--severity", "unused-layer=note")


def test_include_exclude_and_per_file_ignores():
    for name in ("a.cfg", "b.config", "old/c.cfg", "new/old.cfg", "new/lax/d.cfg"):
        write(name, BROKEN)
    write(
        "returnn-lint.toml", 'include = ["*.cfg"]\nexclude = ["old"]\nper-file-ignores."new/**/d.*" = ["unknown-layer"]'
    )
    assert checked() == ["a.cfg", "new/lax/d.cfg", "new/old.cfg"]
    assert [finding["file"] for finding in report()["findings"]] == ["a.cfg", "new/old.cfg"]
    assert checked("old/c.cfg") == ["old/c.cfg"]
    assert checked("old/c.cfg", "--filter-paths") == []


def test_python_path():
    write("exp/a.config", SOUND + "from sizes import source\nnetwork['output']['from'] = source\n")
    write("recipe/sizes.py", "source = 'hiden'\n")
    assert "unknown-layer" not in rules("exp")
    assert "unknown-layer" in rules("exp", "--python-path", "recipe")
    write("exp/returnn-lint.toml", 'python-path = ["../recipe"]')
    assert "unknown-layer" in rules("exp")


def test_a_fork_of_returnn():
    write("a.config", SOUND.replace('"linear"', '"our_linear"')), write("b.config", SOUND.replace("activation", "gain"))
    assert rules() == ["unknown-layer-class", "unknown-option"]
    write("returnn-lint.toml", 'extra-layer-classes = ["our_linear"]\nextra-layer-options.linear = ["gain"]')
    lint("check")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ignor = []", "1:1: there is no setting 'ignor'; did you mean 'ignore'?"),
        ('ignore = ["unknwn-layer"]', "did you mean 'unknown-layer'?"),
        ('fail-on = "eror"', "did you mean 'error'?"),
        ('exclude = "old"', "expected a list"),
        ("version = 2\nnew-key = 1", "only version 1"),
        ("version = 1e62", "only version 1"),
        ("select = [", "returnn-lint.toml:1:"),
        ("[?tool]", "returnn-lint.toml:1:"),
        ("\u00e9\u0e01 = \u2100", "returnn-lint.toml:1:"),
        ('baseline = "gone.json"', "cannot read"),
    ],
)
def test_wrong_settings(text, complaint):
    write("returnn-lint.toml", text)
    assert complaint in lint("check", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        BROKEN.replace("10},", "10},  # returnn-lint: ignore[unknown-layer]"),
        BROKEN.replace('"output": {', '"output": {  # returnn-lint: ignore[unknown-layer]\n'),
        BROKEN.replace('    "output"', '    # returnn-lint: ignore[unknown-layer]\n    "output"'),
        BROKEN + "# returnn-lint: ignore-file[unknown-layer]\n",
    ],
    ids=["line", "layer", "above", "file"],
)
def test_suppression(text):
    result = report("-", input=text, status=0)
    assert (result["findings"], result["summary"]["suppressed"]) == ([], 1)
    assert rules("-", input=text.replace("hiden", "hidden")) == ["unused-suppression"]


def test_baseline_survives_moved_lines_and_hides_nothing_new():
    write("exp/a.config", BROKEN)
    lint("check", "--write-baseline", "known.json")
    write("exp/a.config", BROKEN.replace("network", "\n\nnetwork").replace('"', "'"))
    assert "hides 1 finding" in lint("check", "--baseline", "../known.json", cwd="exp").stdout
    write("returnn-lint.toml", 'baseline = "known.json"')
    write("exp/b.config", BROKEN)
    assert [finding["file"] for finding in report()["findings"]] == ["exp/b.config"]
    write("exp/a.config", SOUND)
    assert "1 vanished finding" in lint("check", "exp/a.config").stdout


def test_version_1_of_the_baseline_stays_readable():
    entry = """{"file": "a.config", "rule": "unknown-layer", "layer": "output", "code": "'hiden'", "count": 1}"""
    write("a.config", BROKEN), write("known.json", '{"version": 1, "findings": [' + entry + "]}")
    lint("check", "--baseline", "known.json")
    write("known.json", Path("known.json").read_text().replace('"version": 1', '"version": 2'))
    assert "only version 1" in lint("check", "--baseline", "known.json", status=2).stderr


def test_a_misspelt_table_is_named():
    write("pyproject.toml", '[tool.returnn_lint]\nignore = ["unknown-layer"]')
    assert "pyproject.toml:1:7: write [tool.returnn-lint]" in lint("check", status=2).stderr


@needs("git")
def test_exclude_agrees_with_git():
    folders = ["", "old/", "old/keep/", "new/", "new/old/", "new/deep/old/", "a.config.d/", "!x/"]
    files = [folder + name for folder in folders for name in ("a.config", "keep.config", "old.config")]
    for name in files:
        write(name, SOUND)
    run("git", "init")
    pieces = ["/old", "old/", "old", "keep*", "new/old", "new/**", "**/old", "new/**/old/", "*.config", "*", "*/"]
    pieces += ["/*.config", "a.config/", "old/*", "[ak]*.config", "\\!x", "old ", "#old", "ne?/", "/new/*/a.config"]
    rng = random.Random(1)
    lists = [[piece] for piece in pieces]
    lists += [[rng.choice(["", "!"]) + piece for piece in rng.sample(pieces, 4)] for _ in range(60)]
    for patterns in lists:
        write(".gitignore", "\n".join(patterns)), write("returnn-lint.toml", f"exclude = {json.dumps(patterns)}")
        kept = set(files) - set(run("git", "check-ignore", *files, status=None).stdout.splitlines())
        assert set(checked()) == set(checked("--filter-paths", *files)) == kept, patterns


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_config_in_a_wide_encoding_is_not_skipped(encoding):
    for name, text in {"a.config": SOUND, "b.py": SOUND, "rasr.config": RASR, "tool.py": PYTHON}.items():
        Path(name).write_text(text, encoding)
    findings = report(status=1)["findings"]
    assert [(each["file"], each["rule"]) for each in findings] == [
        ("a.config", "syntax-error"),
        ("b.py", "syntax-error"),
    ]


def test_a_hook_checks_the_configs_that_import_a_changed_module():
    write("exp/a.config", SOUND + "from blocks import size\n"), write("exp/b.config", BROKEN)
    write("exp/blocks.py", "from sizes import size\n"), write("exp/sizes.py", "size = (\n"), write("sizes.py", "(")
    result = report("--filter-paths", "exp/sizes.py", status=1)
    assert [Path(each["file"]).name for each in result["findings"] if each["rule"] == "syntax-error"] == ["sizes.py"]
    assert [each["file"] for each in result["files"]] == ["exp/a.config"]
    lint("check", "--filter-paths", "sizes.py")


def test_letters_beyond_ascii_and_tildes_in_settings():
    write("größe~e9/a.config", BROKEN), write("é/a.config", BROKEN)
    write("returnn-lint.toml", '\ufeff# Für uns.\nexclude = ["größe~e9"]\nper-file-ignores."é/*" = ["unknown-layer"]')
    assert rules() == []
