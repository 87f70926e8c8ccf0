"""What a finding about a model says of its cause, and of the lengths and moments at which it fails."""

import json
from pathlib import Path
from textwrap import indent

import pytest
from support import lint, report, write

CONFIG = """\
#!rnn.py
import torch
from torch import nn

backend = "torch"
device = "cpu"
num_epochs = 50
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 40}, "targets": None}
optimizer = {"class": "adamw"}
batch_size = 10000


def get_model(**_):
    return nn.ModuleDict({"out": nn.Linear(40, 5), "table": nn.Embedding(5000, 40), "gru": nn.GRU(40, 40)})


def train_step(*, model, data, run_ctx, **_):
    x, n = data["data"], data["data:size1"]
CODE
    run_ctx.mark_as_loss(model.out(x).sum(), "loss")
"""


def findings(code):
    path = write("a.config", CONFIG.replace("CODE", indent(code, "    ")))
    return [each for each in report(path)["findings"] if each["rule"] != "unused-parameter"]


@pytest.mark.parametrize(
    "condition, severity, words",
    [
        ("run_ctx.epoch > 20", "error", "once the training gets to epoch 21"),
        ("run_ctx.global_step >= 20", "error", "once the training gets to step 20"),
        # These rest on the number of steps in an epoch.
        ("run_ctx.global_step >= 20_000", "warning", "once the training gets to step 20000"),
        ("run_ctx.global_step % 100 == 99", "warning", "once the training gets to step 99"),
        ("run_ctx.epoch == 1 and run_ctx.global_step == 5", "warning", "once the training gets to step 5"),
        ("run_ctx.epoch == 3 and run_ctx.global_step > 50", "warning", "once the training gets to step 2000"),
        ("run_ctx.global_step > 200_000", "warning", "once the training gets to step 200001"),
    ],
)
def test_a_late_fault_says_when(condition, severity, words):
    [found] = findings(f"if {condition}:\n    x = x[..., :7]")
    assert found["severity"] == severity and words in found["message"]


@pytest.mark.parametrize("condition", ["run_ctx.epoch > 50", "run_ctx.global_step < 0"])
def test_a_moment_that_never_comes(condition):
    assert findings(f"if {condition}:\n    x = x[..., :7]") == []


@pytest.mark.parametrize("use", ["x = x * mask", "x = mask * x", "x.masked_fill_(mask, 0)"])
def test_a_mask_gets_the_formula_of_the_axis(use):
    [found] = findings(f"x, n = x[:, ::2], n // 2\nmask = (torch.arange(n.max()) < n[:, None])[..., None]\n{use}")
    assert found["rule"] == "length-mismatch"
    assert "compute the lengths as ceil(len(data) / 2)" in json.dumps(found)


def test_a_reshape_names_the_lengths_that_work():
    [found] = findings("x.reshape(len(x), -1, 120)")
    assert "it needs len(data) % 3 == 0" in json.dumps(found)


def test_advice_does_not_split_a_message():
    [found] = findings("nn.utils.rnn.pack_padded_sequence(x, n, batch_first=True)")
    assert ";" not in found["message"] and "pass enforce_sorted=False" in json.dumps(found)


def test_a_table_of_positions_bounds_the_length():
    [found] = findings("x = x + model.table(torch.arange(x.size(1)))")
    assert found["rule"] == "maximum-length" and "at most 5000" in found["message"]


@pytest.mark.parametrize("index", ["at % 5000", "at.clamp(max=4999)", "at[:9]", "at.expand(len(at), -1)[:, :9]"])
def test_positions_that_stay_in_the_table(index):
    assert findings(f"at = torch.arange(x.size(1))\nmodel.table({index})") == []


def test_a_warning_names_the_module():
    [found] = findings("model.gru(x)")
    assert found["message"].startswith("'gru' has batch_first=False")


def test_a_tuple_is_traced_through_a_function():
    [found] = findings("def encode(x):\n    y = model.gru(x.transpose(0, 1))\n    return y\nx = encode(x)")
    lines = Path("a.config").read_text().splitlines()
    assert "y = model.gru" in " ".join(lines[label["line"] - 1] for label in found["labels"])


def test_a_misspelt_keyword_names_the_class():
    [found] = findings("nn.LSTM(4, 4, bidirectionl=True)")
    assert found["message"].startswith("LSTM() has no parameter 'bidirectionl'")


def test_a_proof_by_the_solver_prints_nothing():
    # This is always the length, but its period is too long to try.
    code = "t = x.size(1)\nx = x + torch.zeros(t + t // 5003 - t // 10006 - (t + 5003) // 10006, 1)"
    assert findings(code) == []
    assert lint("check", "a.config", "--no-cache").stderr == ""


def labels_of(finding):
    return {label["message"] for label in finding["labels"]}


def test_an_own_assertion_leads_to_the_arguments_that_it_rests_on():
    (finding,) = findings(
        "def check(given, other):\n    flat = given.flatten(1)\n    assert len(flat.shape) == 3\ncheck(x + 1, n + 1)"
    )
    assert labels_of(finding) == {"this is 2", "'given' comes from here"}


def test_a_class_that_is_called_under_another_name_is_named():
    (finding,) = findings("class Unset: pass\ndef apply(x, function=Unset):\n    return function(x)\napply(x)")
    assert "'function' is the class Unset, which comes from here" in labels_of(finding)


def test_a_search_that_returns_is_followed_into_its_second_round():
    loop = "y = x\nwhile True:\n    assert y.dim() == 3\n    y = y[None]\n    if y.sum() > 0:\n        return"
    assert [each["rule"] for each in findings(loop)] == ["model-error"]


@pytest.mark.parametrize("ending, rules", [("", ["device-mismatch"]), (".contiguous()", [])])
def test_the_state_of_a_recurrent_layer_must_be_contiguous_on_a_gpu(ending, rules):
    code = f"    nn.GRU(40, 8, 2, batch_first=True).cuda()(x, x.new_zeros(len(x), 2, 8).transpose(0, 1){ending})"
    path = write("a.config", CONFIG.replace("CODE", code).replace('"cpu"', '"gpu"'))
    assert [each["rule"] for each in report(path)["findings"] if each["severity"] != "note"] == rules


def test_a_step_that_stands_in_an_imported_module_is_pointed_out():
    write("steps.py", "def train_step(**_):\n    pass\n")
    code = CONFIG.split("def train_step")[0].replace("import torch\n", "import torch\nimport steps\n")
    found = report(write("a.config", code + 'extern_data = {"data": {"dim": 40}}\n'), "--python-path", ".")["findings"]
    assert [each["help"] for each in found if each["severity"] == "warning"] == [
        "import it by its name: from steps import train_step"
    ]


def test_what_a_failed_call_would_have_collected_is_not_missed():
    code = "def encode(x, taps):\n    model.out(x[..., 1:])\n    taps['a'] = x\n"
    code += "taps = {}\ny = encode(x, taps)\nx = taps['a']"
    assert [each["rule"] for each in findings(code)] == ["shape-mismatch"]


def test_a_search_without_a_step_is_not_passed_in_silence():
    config = write(
        "a.config",
        CONFIG.replace("CODE", "").replace("data, run_ctx", "extern_data") + "extern_data = {'data': {'dim': 4}}\n",
    )
    assert "needs 'forward_step'" in lint("check", config, "--task", "search", status=None).stdout


def test_memory_does_not_take_its_own_bound_for_the_largest_batch():
    shown = lint(
        "memory", write("a.config", CONFIG.replace("CODE", "").replace('"cpu"', '"gpu"')), "--gpu-memory", "80"
    ).stdout
    assert "Larger batches were not tried" in shown


@pytest.mark.parametrize("extra, is_told", [("eval(open('size').read())", True), ("torch.load('whole.pt')", False)])
def test_a_size_from_an_absent_file_leaves_the_checkpoint_known(extra, is_told):
    model = "def get_model(**_):\n    model = nn.ModuleDict({'out': nn.Linear(40, 5)})\n"
    model += f"    model.extra = {extra}\n    return model\n"
    config = write("a.config", CONFIG.replace("CODE", "") + model)
    assert ("cannot tell" not in lint("check", config, "--checkpoint-from", config, status=None).stderr) == is_told
