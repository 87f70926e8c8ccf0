"""The gate, the command line and the walk through folders."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from support import (
    BROKEN,
    PROGRAM,
    PYTHON,
    RASR,
    ROOT,
    SOUND,
    SPARE,
    checked,
    lint,
    needs,
    needs_plain_build,
    report,
    rules,
    run,
    write,
)

# That one needs the source of RETURNN, which would not run the sample for MiniReturnn.
WITHOUT_FRONTEND = ["--exclude", "ctc_frontend.config"]


def on_terminal(*arguments, **environment):
    master, slave = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **environment}
    with subprocess.Popen([PROGRAM, *arguments], stdout=slave, stderr=slave, env=environment):
        os.close(slave)
        output = b""
        with pytest.raises(OSError), open(master, "rb", buffering=0) as terminal:  # Linux ends a terminal with EIO.
            while True:
                output += terminal.read(65536)
    return output.decode()


def test_valid_samples_pass_with_every_layer_checked():
    for file in report(ROOT / "samples/valid", *WITHOUT_FRONTEND, status=0)["files"]:
        assert file["layers_checked"] == file["layers"] > 0, file


@pytest.mark.parametrize("sample", sorted(ROOT.glob("samples/broken/*.config")), ids=lambda path: path.stem)
def test_broken_sample_fails(sample):
    lint("check", sample, status=1)


def test_json_has_the_promised_fields():
    write("a.config", BROKEN)
    result = report("a.config", status=1)
    [finding] = result["findings"]
    column = BROKEN.splitlines()[5].index('"hiden"') + 1
    wanted = {"file": "a.config", "line": 6, "column": column, "end_line": 6, "end_column": column + 7}
    wanted |= {"rule": "unknown-layer", "severity": "error", "layer": "output"}
    assert {key: finding[key] for key in wanted} == wanted
    assert result["version"] == 1
    assert result["files"][0].keys() >= {"file", "layers", "layers_checked"}


def test_unreadable_file_does_not_stop_the_others():
    write("a.config", BROKEN)
    done = lint("check", "gone.config", "a.config", status=2)
    assert "cannot read 'gone.config'" in done.stderr
    assert "unknown-layer" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a command"),
        (["chek"], "did you mean 'check'"),
        (["check", "--statistic"], "did you mean '--statistics'"),
        (["check", "--ignore", "unknwn-layer"], "did you mean 'unknown-layer'"),
        (["check", "--epoch", "0"], "takes a number"),
        (["check", "--set", "x"], "NAME=VALUE"),
        (["check", "--unsafe-fixes"], "needs --fix"),
        (["check", "-o", "no/such/folder"], "cannot write"),
        (["explain", "unknwn-layer"], "did you mean 'unknown-layer'"),
    ],
)
def test_wrong_call(arguments, complaint):
    assert complaint in lint(*arguments, status=2).stderr


@pytest.mark.parametrize(("level", "statuses"), [("error", (0, 0, 1)), ("warning", (0, 1, 1)), ("note", (1, 1, 1))])
def test_fail_on(level, statuses):
    for text, status in zip((SPARE, SOUND + "# returnn-lint: ignore\n", BROKEN), statuses, strict=True):
        lint("check", "-", "--fail-on", level, input=text, status=status)


def test_min_coverage():
    hidden = "import absent\n" + "network['output']['from'] = 'more'\nnetwork['more'] = absent.layer()\n"
    lint("check", "-", input=SOUND + hidden)
    lint("check", "-", "--min-coverage", "100", input=SOUND)
    assert "--min-coverage" in lint("check", "-", "--min-coverage", "90", input=SOUND + hidden, status=1).stdout


def test_for_coverage_each_config_weighs_the_same():
    more = "for n in range(98):\n    network[f'l{n}'] = {'class': 'copy', 'from': 'data', 'is_output_layer': True}\n"
    write("a.config", SOUND + more)
    for name in "bcd":
        write(f"{name}.config", SOUND + "from absent import network\n")
    lint("check", "--ignore", "not-checked", "--min-coverage", "25")
    said = lint("check", "--ignore", "not-checked", "--min-coverage", "26", status=1).stdout
    assert "Checked 4 configs (100 of 100 layers, in 1 of the configs)" in said
    assert "Only 25% of a config's layers" in said and "The least is 0%, in b.config." in said


def test_statistics():
    write("a.config", BROKEN), write("b.config", BROKEN)
    assert re.search(r"2 +unknown-layer +error +2", lint("check", "--statistics", status=1).stdout)


def test_finding_no_config_is_said():
    write("rasr.config", RASR), write("tool.py", PYTHON)
    said = lint("check").stdout
    assert "No RETURNN config was found" in said
    assert "Skipped 2 files" in said
    lint("check", "--min-coverage", "1", status=1)


def test_standard_input_takes_the_name_and_the_settings_of_its_path():
    [finding] = report("-", "--stdin-filename", "exp/a.config", input=BROKEN)["findings"]
    assert finding["file"] == "exp/a.config"
    write("exp/returnn-lint.toml", 'ignore = ["unknown-layer"]')
    assert rules("-", "--stdin-filename", "exp/a.config", input=BROKEN) == []


def test_links_are_followed_and_nothing_is_checked_twice():
    write("disk/job/output/returnn.config", SOUND), write("project/own.config", SOUND)
    write("project/.git/old.config", BROKEN)
    links = {"work": "../disk", "alias.config": "own.config", "loop": ".", "pending": "nowhere", "work/up": ".."}
    for name, target in links.items():
        Path("project", name).symlink_to(target)
    os.mkfifo("project/pipe.config")
    assert checked("project") == ["project/own.config", "project/work/job/output/returnn.config"]


def test_order_does_not_depend_on_the_threads():
    for number in range(60):
        write(f"{number % 7}/{number}.config", BROKEN + "x = [0] * 9\n" * (number % 5 * 100))
    assert len({lint("check", "--jobs", jobs, status=1).stdout for jobs in (1, 2, 8)}) == 1
    assert checked() == sorted(checked())


def test_colour():
    write("a.config", BROKEN)
    assert "\x1b[" in on_terminal("check")
    assert "\x1b[" not in on_terminal("check", NO_COLOR="1")
    assert "\x1b[" not in on_terminal("check", "--color", "never")
    assert "\x1b[" not in lint("check", status=1).stdout
    assert "\x1b[" in lint("check", "--color", "always", status=1).stdout


def test_progress_shows_on_a_terminal_once_a_run_is_slow():
    os.mkfifo("slow.config")
    write("a.config", SOUND), write("b.config", SOUND)
    assert "of 2 files" not in on_terminal("check", "a.config", "b.config")
    for files, shown in (["b.config", "slow.config"], "1 of 2 files"), (["slow.config"], "0 of 1 files"):
        with subprocess.Popen(["sh", "-c", "exec >slow.config; sleep 0.9; cat a.config"]):
            assert shown in on_terminal("check", *files, "--jobs", "1")


def test_a_hook_only_counts_the_notes():
    write("a.config", SPARE), write("b.config", BROKEN)
    said = lint("check", "--filter-paths", "a.config", "b.config", status=1).stdout
    assert "error[unknown-layer]" in said and "note[" not in said and "1 error and 1 note" in said
    for flag, status in ("--min-severity", 0), ("--fail-on", 1):
        assert "note[unused-layer]" in lint("check", "--filter-paths", "a.config", flag, "note", status=status).stdout
    assert rules("--filter-paths", "a.config") == ["unused-layer"]


@needs_plain_build
def test_many_jobs_pass_in_the_address_space_in_which_one_does():
    for number in range(8):
        write(f"{number}.config", SOUND + "table = [list(range(50000)) for _ in range(60)]\n")
    for jobs in (1, 8):
        said = run("sh", "-c", f"ulimit -v 1000000; returnn-lint check --no-cache --jobs {jobs}").stdout
        assert "no findings" in said


def test_explain():
    assert "unknown-layer" in lint("explain").stdout
    page = lint("explain", "unknown-layer").stdout
    assert "## Bad" in page
    assert "<!--" not in page


@needs("bash")
def test_bash_completes_flags_and_values():
    write("script", lint("completions", "bash").stdout)
    for words, wanted in {"ch": "check", "check --stat": "--statistics", "check --task se": "search"}.items():
        call = f"COMP_WORDS=(returnn-lint {words}); COMP_CWORD={len(words.split())}; _returnn_lint"
        assert run("bash", "-c", f"source ./script; {call}; echo ${{COMPREPLY[@]}}").stdout.split() == [wanted]


@needs("fish")
def test_fish_completes_values():
    write("script", lint("completions", "fish").stdout)
    assert run("fish", "-Nc", "source ./script; complete -C 'returnn-lint check --task se'").stdout.startswith("search")


@needs("zsh")
def test_zsh_reads_its_completions():
    run("zsh", "-n", write("script", lint("completions", "zsh").stdout))


def test_epochs_that_repeat_a_network_use_up_no_memory():
    """Kept, the values of all epochs would pass the interpreter's limit. The last epoch shows that none is lost."""
    code = """
num_epochs = 300
def get_network(epoch, **_):
    layers = {f"l{i}": {"class": "copy", "from": "data", "dropout": 1 / epoch, "x": [0] * 500} for i in range(200)}
    return {**layers, "output": {"class": "copy", "from": "data" if epoch < 300 else "nothing"}}
"""
    findings = report("-", input=SOUND + code)["findings"]
    assert [(each["rule"], each["epochs"]) for each in findings if each["severity"] != "note"] == [
        ("unknown-layer", [[300, 300]])
    ]


@needs_plain_build
def test_a_limit_on_the_address_space_as_clusters_set_it():
    def limited(*paths):
        return run(
            "bash", "-c", 'ulimit -v 500000; exec returnn-lint check --no-cache -j2 "$@"', "-", *paths, status=None
        )

    assert limited(ROOT / "samples/valid", *WITHOUT_FRONTEND).returncode == 0
    hungry = limited(write("a.config", SOUND + "kept = [str(size) * 10**6 for size in range(1000)]\n"))
    assert hungry.returncode == 1, hungry.stderr
    assert "internal-error" in hungry.stdout or "limit-exceeded" in hungry.stdout
