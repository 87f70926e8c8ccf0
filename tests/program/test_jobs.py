"""Whole jobs, through the engine of each release, and through that of MiniReturnn where its checkout is at hand."""

import os
import re
from pathlib import Path

import pytest
from support import ROOT, lint, needs_returnn, report, write
from test_frontend import RELEASES, expected, path_of

(_, PRELUDE), *CASES = re.findall(
    r"^## (.+?)\n+```python\n(.*?)^```", (ROOT / "tests/frontend/jobs.md").read_text(), re.M | re.S
)
MINI = Path(os.environ.get("RETURNN_LINT_MODEL_SOURCES", "absent"), "MiniReturnn").absolute()


def has_feature(release, case):
    is_late_enough = all(release >= oldest for oldest in re.findall(r"# from: (.*)", case))
    return is_late_enough and all(release < end for end in re.findall(r"# before: (.*)", case))


def grave(result):
    return [each for each in result["findings"] if each["severity"] != "note" or each["rule"] == "not-checked"]


@pytest.mark.parametrize(
    ("release", "case"),
    [
        pytest.param(release, code, id=f"{title}-{release}")
        for title, code in CASES
        for release in RELEASES
        if has_feature(release, code)
    ],
)
def test_case(release, case):
    result = report(write("a.config", PRELUDE + case), *path_of(release))
    shown = grave(result)
    assert [(each["line"], each["severity"], each["rule"]) for each in shown] == expected(PRELUDE + case), shown
    for words in re.findall(r"# says: (.*)", case):
        assert words in shown[0]["message"]
    for stages in re.findall(r"# stages: (.*)", case):
        checked = {stage for stage, how in result["files"][0]["stages"].items() if how == "checked"}
        assert checked - {"backward"} == set(stages.split())


@needs_returnn
@pytest.mark.parametrize(
    "title, code, words",
    [
        ("Groups of parameters from a generator", "def groups", "return a list"),
        ("A callback object whose file is sent to the worker", "forward_callback = Writer()", "is sent"),
    ],
)
def test_a_label_shows_the_other_line_that_matters(title, code, words):
    text = PRELUDE + dict(CASES)[title]
    (label,) = grave(report(write("a.config", text), *path_of(RELEASES[-1])))[0]["labels"]
    assert text.splitlines()[label["line"] - 1].startswith(code)
    assert words in label["message"]


def test_without_the_source_the_summary_names_what_was_left_out():
    config = write("a.config", PRELUDE + "def epoch_end(*, model, **_):\n    model.nothing\n")
    assert "Not checked: optimizer and callbacks." in lint("check", config).stdout
    assert report(config)["files"][0]["stages"]["step"] == "checked"


def test_an_engine_that_cannot_be_followed_gives_a_note_and_the_step_is_checked():
    Path("fork/returnn/torch").mkdir(parents=True)
    package = path_of(RELEASES[-1])[1] / "returnn"
    for part in [*package.iterdir(), *(package / "torch").iterdir()]:
        if part.name not in ("torch", "engine.py"):
            Path("fork/returnn", part.relative_to(package)).symlink_to(part)
    write("fork/returnn/torch/engine.py", "class Engine:\n    def __init__(self, settings):\n        pass\n")
    config = write("a.config", PRELUDE + "def scores(model, x):\n    return model(x[..., 1:])\n")
    found = grave(report(config, "--python-path", "fork"))
    assert [(each["severity"], each["rule"]) for each in found] == [
        ("note", "not-checked"),
        ("error", "shape-mismatch"),
    ]


EXPORT = PRELUDE.replace("def train_step", "def unused") + "def scores(model, x):\n    return model(x[..., 1:])\n"


@pytest.mark.parametrize(
    ("text", "flags"), [(EXPORT, []), (EXPORT + "task, train_step = 'train', unused\n", ["--for", "onnx-export"])]
)
def test_a_config_for_the_export_is_followed_as_a_forward_job(text, flags):
    (finding,) = report(write("a.config", text), *flags, *path_of(RELEASES[-1]))["findings"]
    assert finding["rule"] == "shape-mismatch"


MINI_JOB = """\
#!rnn.py
import torch
audio = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 9}, "targets": None}
speakers = {"class": "HDFDataset", "files": ["speakers.hdf"]}
data_map = {"data": ("audio", "data"), "speaker": ("speakers", "data")}
train = dev = {"class": "MetaDataset", "datasets": {"audio": audio, "speakers": speakers}, "data_map": data_map}
optimizer, batch_size, model = {"class": "adam"}, 400, "out/epoch"
def get_model(**_):
    return torch.nn.ModuleList([torch.nn.Linear(9, 4), torch.nn.Conv1d(3, 4, 1)])
def train_step(*, model, data, run_ctx, **_):
    speaker = model[1](data["speaker"].transpose(1, 2)).mean(2)
    run_ctx.mark_as_loss((model[0](data["data"]) + speaker[:, None]).sum(), "sum")
"""


@pytest.mark.parametrize("flags", [[], ["--python-path", MINI]], ids=["without source", "with source"])
def test_the_rank_of_an_input_from_an_absent_file_follows_from_its_use(flags):
    if flags and not MINI.is_dir():
        pytest.skip("needs MiniReturnn in RETURNN_LINT_MODEL_SOURCES")
    assert grave(report(write("a.config", MINI_JOB), *flags)) == []
    found = grave(report(write("a.config", MINI_JOB.replace("Linear(9, 4)", "Linear(8, 4)")), *flags))
    assert [each["rule"] for each in found] == ["shape-mismatch"]


MINI_SEARCH = """\
#!rnn.py
import torch
forward = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 9}, "targets": None}
task, batch_size, options = "forward", 400, {"beam": 4}
def get_model(**_):
    return torch.nn.Linear(9, 4)
def forward_init_hook(run_ctx, **_):
    run_ctx.beam, run_ctx.total = options.pop("beam"), None
    run_ctx.describe = lambda: run_ctx.tags
def forward_step(*, model, data, run_ctx, **_):
    run_ctx.tags, scores = data["seq_tag"], model(data["data"])
    run_ctx.describe()
    run_ctx.total = scores.sum((0, 1)) if run_ctx.total is None else run_ctx.total + scores.sum((0, 1))
def forward_finish_hook(run_ctx, **_):
    del run_ctx.describe
"""


@pytest.mark.parametrize("flags", [[], ["--python-path", MINI]], ids=["without source", "with source"])
@pytest.mark.parametrize(
    "old, new, found",
    [
        ("", "", []),
        ("total + scores.sum((0, 1))", "total + scores.sum((0, 2))", [(13, "shape-mismatch")]),
        ('pop("beam")', 'pop("bean")', [(8, "model-error")]),
        ("del run_ctx.describe", "run_ctx.sum", [(15, "model-error")]),
    ],
    ids=["sound", "a fault in the second step", "a fault in the first hook", "a fault in the last hook"],
)
def test_each_hook_runs_once_and_the_steps_share_its_context(flags, old, new, found):
    if flags and not MINI.is_dir():
        pytest.skip("needs MiniReturnn in RETURNN_LINT_MODEL_SOURCES")
    result = report(write("a.config", MINI_SEARCH.replace(old, new)), *flags)
    assert [(each["line"], each["rule"]) for each in grave(result)] == found
    assert ("once the job gets to batch 2" in str(result)) == ("(0, 2)" in new)


@pytest.mark.skipif(not MINI.is_dir(), reason="needs MiniReturnn in RETURNN_LINT_MODEL_SOURCES")
def test_an_engine_of_the_user_for_mini_returnn():
    engine = """\
from returnn.torch.engine import Engine
class CustomEngine(Engine):
    def move_data_to_device(self, data):
        return super().move_data_to_device({**data, "data": data["data"][..., 1:]})
"""
    found = grave(report(write("a.config", MINI_JOB + engine), "--python-path", MINI))
    assert [each["rule"] for each in found] == ["shape-mismatch"]
