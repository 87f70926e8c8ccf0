"""What findings say, and the views that keep a large run or a large network readable."""

import re

import pytest
from support import BROKEN, ROOT, SOUND, SPARE, checked, lint, report, rules, write

HEAD = SOUND[: SOUND.index("network")]
DECODER = (ROOT / "samples/valid/lstm_attention.config").read_text()


def findings(text, *flags):
    return [each for each in report("-", *flags, input=text)["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize(
    "layers, message",
    [
        (
            """"a": {"class": "conv", "from": "data", "filter_size": [13], "padding": "valid", "n_out": 40},
            "output": {"class": "copy", "from": ["a", "data"]}""",
            "'output' concatenates 'a', of length len(data) - 12, and 'data', of length len(data)",
        ),
        (
            """"a": {"class": "linear", "from": "data", "n_out": 8},
            "output": {"class": "combine", "kind": "add", "from": ["a", "data"]}""",
            "'output' adds 'a', of 8 features, and 'data', of 40, which broadcast to [B, len(data), 8, 40]",
        ),
        (
            """"a": {"class": "constant", "value": 1.0},
            "output": {"class": "pad", "from": "a", "axes": "s:0", "padding": (1, 0)}""",
            "layer 'output': the input is a scalar, and has no spatial axis 's:0'",
        ),
        (
            '"output": {"class": "split_dims", "from": "data", "axis": "F", "dims": (1, 64)}',
            "'output' splits 40 features into (1, 64), which needs 64",
        ),
        (
            '"a": {"class": "copy", "from": "data"}, "output": {"class": "copy", "from": ["a" "data"]}',
            "a comma is missing between 'a' and 'data'",
        ),
        (
            '"a_1": {"class": "copy", "from": "data"}, "output": {"class": "copy", "from": "a_{i}"}',
            "the string 'a_{i}' lacks its `f` prefix, so the braces are part of the name",
        ),
        (
            '"a_1": None, "a_2": None, "a_{i}": {}, "output": {"class": "copy", "from": ["a_1", "a_2"]}',
            "the string 'a_{i}' lacks its `f` prefix, so the braces are part of the name",
        ),
        ("\n<<<<<<< ours\n'a': 1\n=======\n>>>>>>> 12ab\n", "these are merge-conflict markers"),
    ],
)
def test_one_finding_in_the_users_words(layers, message):
    [finding] = findings(f"{HEAD}network = {{{layers}}}\n")
    assert finding["message"] == message
    assert finding["help"]


def test_a_search_is_checked_unless_tasks_are_named():
    source = '"gone" if config.value("task", "") == "search" else "output"'
    text = DECODER.replace('"compare", "from": "output"', f'"compare", "from": {source}')
    [finding] = findings(text)
    assert finding["severity"] == "warning"
    assert finding["message"].startswith("with the task search, ")
    assert findings(text, "--task", "train") == findings(text, "--task", "train,forward") == []
    assert [each["severity"] for each in findings(text, "--task", "all")] == ["error"]
    write("returnn-lint.toml", 'task = ["train", "search"]')
    assert [each["severity"] for each in findings(text)] == ["error"]
    assert "one task" in lint("shapes", "-", "--task", "all", input=text, status=2).stderr


def test_min_severity_hides_what_is_below():
    write("a.config", SPARE), write("b.config", BROKEN)
    assert rules() == ["unused-layer", "unknown-layer"]
    assert rules("--min-severity", "warning") == ["unknown-layer"]
    write("returnn-lint.toml", 'min-severity = "error"')
    assert rules() == ["unknown-layer"]


def test_explain_lists_the_options_of_a_class_with_the_users_descriptions():
    assert "`filter_size`" in lint("explain", "conv").stdout
    assert "`files`" in lint("explain", "HDFDataset").stdout
    init = 'def __init__(self):\n        """\n        :param int groups: Ours,\n            in two lines.\n        """'
    write("returnn/tf/layers/basic.py", f"class ConvLayer(LayerBase):\n    {init}\n")
    for name in ("__init__.py", "config.py", "tf/__init__.py", "tf/engine.py", "util/basic.py"):
        write(f"returnn/{name}", "")
    assert re.search(r"- `groups`: .*\. Ours, in two lines\.\n", lint("explain", "conv").stdout)


def test_the_graph_marks_losses_and_folds_equal_blocks():
    text = (ROOT / "samples/valid/conformer_ctc.config").read_text()
    folded, whole = (lint("graph", "-", *flags, input=text).stdout for flags in ((), ("--unfold",)))
    assert "loss: ctc" in folded
    assert "more like" in folded
    assert "more like" not in whole
    assert folded.count("fillcolor") < whole.count("fillcolor") / 2
    assert not re.search(r"n(\d+) -> n\1 ", folded)


def test_a_job_gives_its_alias_and_its_arguments():
    config = write("work/Job.1/output/returnn.config", SOUND + "assert config.value('x', '') != 'a b'\n")
    assert rules("work") == []
    write("work/Job.1/work/rnn.sh", f'#!/usr/bin/env bash\npython /returnn/rnn.py {config} ++x "a b" ++layers "[1,2]"')
    write("work/Job.1/info", "INPUT: a\nALIAS: ctc/baseline\nALIAS: other\n")
    assert "= in the job ctc/baseline\n" in lint("check", "work", status=1).stdout
    assert "(job ctc/baseline)\n" in lint("check", "work", "--output-format", "concise", status=1).stdout
    assert report("work")["files"][0]["job"] == "ctc/baseline"
    assert rules("work", "--set", "x=c") == []


def test_the_copies_in_returnns_log_folders_are_left_out():
    for folder in ("output", "output/models/dev-1-2024-05-01-12-00-59", "mine-2024-05-01-12-00-59"):
        write(f"{folder}/returnn.config", SOUND)
    write("output/models/dev-1-2024-05-01-12-00-59/returnn.2024-05-01-12-00-59.node1.77.log", "")
    assert checked() == ["mine-2024-05-01-12-00-59/returnn.config", "output/returnn.config"]
