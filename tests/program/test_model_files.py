"""Findings that stand in a model's module, through every front end."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import returnn_lint
from support import ROOT, checked, lint, needs, report, rules, write

MODULE = Path("recipe/ctc_model.py")
FAULTY_LINE = "x = self.subsample(features.transpose(1, 2)).transpose(1, 2)"


@pytest.fixture(autouse=True)
def project():
    shutil.copytree(ROOT / "samples/recipe", "recipe")
    shutil.copy(ROOT / "samples/valid/ctc_returnn.config", "good.config")
    shutil.copy(ROOT / "samples/broken/ctc_features.config", "bad.config")
    write("returnn-lint.toml", 'python-path = ["recipe"]\n')


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    write(path, text.replace(old, new))


def grave(*arguments):
    return [each for each in report(*arguments)["findings"] if each["severity"] != "note"]


def test_a_finding_names_the_module_the_config_and_the_cause():
    [found] = grave("bad.config")
    assert (Path(found["file"]).name, found["config"], found["layer"]) == (MODULE.name, "bad.config", "subsample")
    assert FAULTY_LINE in MODULE.read_text().splitlines()[found["line"] - 1]
    lines = Path("bad.config").read_text().splitlines()
    marked = [
        lines[x["line"] - 1][x["column"] - 1 : x["end_column"] - 1]
        for x in found["labels"]
        if x["file"] == "bad.config"
    ]
    assert {"40", "80"} <= set(marked)


@pytest.mark.parametrize(
    "path, old, new, marked",
    [
        (MODULE, "attended, _ = self", "attended = self", "attended"),
        (MODULE, "self.blank = labels", "assert width % 48 == 0", "256"),
        ("good.config", "width=256", "widht=256", "widht"),
    ],
)
def test_the_cause_is_marked(path, old, new, marked):
    edit(path, old, new)
    [found] = grave("good.config")
    places = [found, *found.get("labels", [])]
    lines = [(Path(each["file"]).read_text().splitlines()[each["line"] - 1], each) for each in places]
    assert marked in [line[each["column"] - 1 : each["end_column"] - 1] for line, each in lines]


@pytest.mark.parametrize("name", ["full", "concise", "sarif", "github", "gitlab", "junit"])
def test_every_format_points_into_the_module(name):
    text = lint("check", "bad.config", "--output-format", name, status=1).stdout
    assert "ctc_model.py" in text and "shape-mismatch" in text
    {"sarif": json.loads, "gitlab": json.loads, "junit": ElementTree.fromstring}.get(name, str)(text)


def test_a_comment_in_the_module_hides_it():
    edit(MODULE, FAULTY_LINE, FAULTY_LINE + "  # returnn-lint: ignore[shape-mismatch]")
    assert "Comments hide 1 finding" in lint("check", "bad.config").stdout
    assert "unused-suppression" not in rules("good.config")


def test_a_setting_for_the_module_hides_it():
    write("returnn-lint.toml", 'python-path = ["recipe"]\n[per-file-ignores]\n"recipe/*.py" = ["shape-mismatch"]\n')
    assert grave("bad.config") == []


def test_a_baseline_outlasts_moved_lines():
    lint("check", "bad.config", "--write-baseline", "baseline.json")
    edit(MODULE, "import torch\n", "import torch\n\n\n")
    assert "The baseline hides" in lint("check", "bad.config", "--baseline", "baseline.json").stdout


def test_coverage_counts_modules():
    lint("check", "good.config", "--min-coverage", "100")
    edit(MODULE, "return x + self.feed_forward(x)", "return __import__('kernels').fused(self.feed_forward(x))")
    assert "--min-coverage asks for 100%" in lint("check", "good.config", "--min-coverage", "100", status=1).stdout


def test_the_python_call():
    with pytest.raises(returnn_lint.CheckFailed, match=r"ctc_model.py:\d+:\d+: error\[shape-mismatch\]"):
        returnn_lint.check("bad.config").raise_if_failed()


def test_many_configs_give_one_finding_in_the_terminal():
    for name in ["b", "c"]:
        shutil.copy("bad.config", f"{name}.config")
    write("other.config", Path("bad.config").read_text().replace("features=40", "features=60"))
    full = lint("check", status=1).stdout
    assert full.count("error[shape-mismatch]") == 2
    assert "found while checking 3 configs: b.config, bad.config and c.config" in full
    assert "found while checking other.config" in full
    assert lint("check", "--output-format", "concise", status=1).stdout.count("(in 3 configs)") == 1
    assert len(grave()) == 4


def test_a_module_needs_a_config():
    assert checked(MODULE) == ["bad.config", "good.config"]
    Path("exp").mkdir()
    shutil.move("good.config", "exp"), shutil.move("bad.config", "exp")
    assert "setting 'configs'" in lint("check", MODULE).stdout
    assert "setting 'configs'" not in lint("check", MODULE, "exp/good.config").stdout


@pytest.mark.parametrize("flags", [[], ["--filter-paths"]])
@pytest.mark.parametrize("pattern", ["jobs", "jobs/*/returnn.config"])
def test_the_setting_names_the_configs_of_a_module(pattern, flags):
    write("jobs/a/returnn.config", Path("bad.config").read_text())
    write("jobs/b/returnn.config", (ROOT / "samples/valid/torch_frames.config").read_text())
    write("returnn-lint.toml", f'python-path = ["recipe"]\nconfigs = ["{pattern}", "absent"]\n')
    assert checked(MODULE, *flags) == ["jobs/a/returnn.config"]
    assert "setting 'configs'" not in lint("check", MODULE, *flags, status=1).stdout


def test_shapes_folds_only_equal_blocks():
    assert "0-5 (6 times)" in lint("shapes", "good.config").stdout
    edit(MODULE, "self.blank = labels", "self.blank = labels\n        self.blocks[2].norm = nn.Identity()")
    table = lint("shapes", "good.config").stdout
    assert "0-1 (2 times)" in table and "3-5 (3 times)" in table


@pytest.mark.parametrize(
    ("before", "rank"),
    [
        ("try:\n            self.output(x, lengths)\n        except TypeError:\n            pass", 3),
        ("if torch.rand(()) < 0.5:\n            self.output(x)", 3),
        ("if torch.rand(()) < 0.5:\n            self.output(x[0])", None),
    ],
)
def test_shapes_shows_the_first_call_that_surely_returns(before, rank):
    edit(MODULE, FAULTY_LINE, f"{FAULTY_LINE}\n        {before}")
    dims = json.loads(lint("shapes", "good.config", "--output-format=json").stdout)["layers"]["output"]["dims"]
    assert (dims and len(dims)) == rank


def test_shapes_tells_of_a_mistyped_input():
    assert "no input" in lint("shapes", "good.config", "--length", "dta=7").stderr


def test_the_graph_follows_the_data():
    text = lint("graph", "good.config", "--output-format", "mermaid").stdout
    names = {
        line.split("[")[0].strip(" ("): line.split('"')[1].split("<br>")[0].split(": ")[0]
        for line in text.splitlines()
        if '["' in line
    }
    edges = [(names[line.split()[0]], names[line.split()[-1]]) for line in text.splitlines() if "-->" in line]
    chain = ["data:data", "subsample", "norm", "attention", "0", "1", "2", "output", "loss"]
    assert edges == list(zip(chain, chain[1:], strict=False))


@needs("dot")
def test_the_picture_marks_the_faulty_module():
    lint("graph", "bad.config", "-o", "model.svg", status=1)
    assert "error: shape&#45;mismatch" in Path("model.svg").read_text()


def test_an_activation_that_is_used_twice_makes_no_circle():
    edit(MODULE, "return x + self.feed_forward(x)", "return x + self.feed_forward[1](self.feed_forward(x))")
    lines = lint("graph", "good.config", "--output-format", "mermaid").stdout.splitlines()
    edges = {(line.split()[0], line.split()[-1]) for line in lines if "-->" in line}
    assert edges and not any((end, start) in edges for start, end in edges)
