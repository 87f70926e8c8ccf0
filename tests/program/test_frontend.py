"""Models on `returnn.frontend`, read from a release of each of three years."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT, lint, report, rules, write

RELEASES = (ROOT / "tests/frontend/releases.txt").read_text().split()
(_, PRELUDE), *CASES = re.findall(
    r"^## (.+?)\n+```python\n(.*?)^```", (ROOT / "tests/frontend/cases.md").read_text(), re.M | re.S
)


def path_of(release):
    folder = ROOT / "build/returnn" / release
    if not folder.is_dir():
        pytest.skip(f"scripts/test.sh installs RETURNN {release}")
    return ["--python-path", folder]


def expected(code):
    marks = ((at, re.search(r"# (error|warning): ([\w-]+)", line)) for at, line in enumerate(code.splitlines(), 1))
    return [(at, *mark.groups()) for at, mark in marks if mark]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("case", [pytest.param(code, id=title) for title, code in CASES])
def test_case(case, release):
    if any(release < oldest for oldest in re.findall(r"# from: (.*)", case)):
        pytest.skip("the linter misses this fault with so old a release")
    code = PRELUDE + case
    result = report(write("a.config", code), *path_of(release))
    shown = [each for each in result["findings"] if each["severity"] != "note" or each["rule"] == "not-checked"]
    assert [(each["line"], each["severity"], each["rule"]) for each in shown] == expected(code), shown
    for words in re.findall(r"# says: (.*)", case):
        assert re.search(re.escape(words).replace("N", r"(N|\d+)"), shown[0]["message"])
    for fixed in re.findall(r"# fixed: (.*)", case):
        lint("check", "a.config", "--fix", "--unsafe-fixes", *path_of(release))
        assert Path("a.config").read_text().count(fixed) == code.count(fixed) + 1


def fork(folder, old, new):
    """A copy of the newest release, with a change in its tensors."""
    shutil.copytree(path_of(RELEASES[-1])[1], folder)
    (file,) = [each for each in Path(folder, "returnn/tensor").glob("*.py") if old in each.read_text()]
    file.write_text(file.read_text().replace(old, new, 1))
    return ["--python-path", folder]


@pytest.fixture(scope="module")
def without_shortcuts(tmp_path_factory):
    """All shortcuts rely on the constructor of tensors being the one that they mirror."""
    return fork(
        tmp_path_factory.mktemp("fork") / "root",
        "        self.name = name\n        self._dims",
        "        self.name = name or name\n        self._dims",
    )


@pytest.mark.parametrize("case", [pytest.param(code, id=title) for title, code in CASES])
def test_shortcuts_change_no_finding(case, without_shortcuts):
    config = write("a.config", PRELUDE + case)
    assert report(config, *without_shortcuts)["findings"] == report(config, *path_of(RELEASES[-1]))["findings"]


def test_a_change_in_a_fork_is_not_bypassed():
    start = "    def copy_transpose(self"
    changed = fork(
        "fork", start, f"{start}, perm, *, allow_int=True):\n        raise ValueError('forked')\n\n    def _unused(self"
    )
    step = "def step(model, x, labels):\n    return x.copy_transpose([batch_dim, hidden, time])\n"
    config = write("a.config", PRELUDE + step)
    assert set(rules(config, *path_of(RELEASES[-1]))) == {"unused-parameter"}
    assert any("forked" in each["message"] for each in report(config, *changed)["findings"])


@pytest.mark.parametrize("release", RELEASES)
def test_shapes_of_the_sample(release):
    config = ROOT / "samples/valid/ctc_frontend.config"
    assert set(rules(config, *path_of(release))) <= {"minimum-length", "padding-leak"}
    table = lint("shapes", config, *path_of(release)).stdout
    assert "ceil(len(data) / 4)" in table
    assert re.search(r"output +Linear .* 7,395\n", table)


SEARCH = """\
#!rnn.py
import returnn.frontend as rf
from returnn.frontend.decoder.transformer import TransformerDecoder
from returnn.tensor import Dim, batch_dim, single_step_dim
backend, behavior_version, task = "torch", 24, "forward"
time, labels = Dim(None, name="time"), Dim(9, name="labels")
extern_data = {"data": {"dims": [batch_dim, time], "sparse_dim": labels, "dtype": "int32"}}

def get_model(**_):
    attention = {"self_att": rf.build_dict(rf.RotaryPosCausalSelfAttention)}
    return TransformerDecoder(None, labels, Dim(16, name="model"), num_layers=2, num_heads=2, layer_opts=attention)

def forward_step(*, model, extern_data, **_):
    label = rf.gather(extern_data["data"], indices=0, axis=time)
    scores, state = model(label, spatial_dim=single_step_dim, state=model.default_initial_state(batch_dims=[batch_dim]))
    for _ in range(30):
        is_new = rf.reduce_argmax(scores, axis=labels) != 0
        where = {"mask": is_new, "mask_cpu": rf.copy_to_device(is_new, "cpu"), "dims": [batch_dim]}
        if is_new.raw_tensor.any():
            (part, old), packed, dims = rf.nested.masked_select_nested((label, state), **where)
            new = model(part, spatial_dim=single_step_dim, state=old)
            scores, state = rf.nested.masked_scatter_nested(
                new, (scores, state), in_dim=packed, masked_select_dim_map=dims, **where
            )
    scores.mark_as_default_output()
"""


def test_a_search_whose_state_the_data_chooses_is_quiet():
    findings = report(write("a.config", SEARCH), *path_of(RELEASES[-1]))["findings"]
    assert [each for each in findings if each["severity"] != "note"] == []


def test_a_missing_argument_is_not_blamed_on_a_dim():
    config = write("a.config", SEARCH.replace("masked_select_dim_map=dims, ", ""))
    (finding,) = [each for each in report(config, *path_of(RELEASES[-1]))["findings"] if each["severity"] != "note"]
    assert "masked_select_dim_map" in finding["message"]


def test_without_the_source_one_warning_says_what_to_do():
    (finding,) = report(write("a.config", PRELUDE + CASES[0][1]))["findings"]
    assert (finding["rule"], finding["severity"]) == ("not-checked", "warning")
    assert "--python-path" in finding["help"]


PLAIN = """\
#!rnn.py
import torch
import returnn.frontend as rf
backend = "torch"
optimizer = {"class": "adamw"}
extern_data = {"data": {"dim": 40}}
train = {"class": "HDFDataset", "files": ["train.hdf"]}
batch_size = 10000
def get_model(**_):
    return torch.nn.Linear(40, 3)
def train_step(*, model, extern_data, **_):
    rf.get_run_ctx().mark_as_loss(model(extern_data["data"].raw_tensor).sum(), "loss")
"""


@pytest.mark.parametrize("release", [None, *RELEASES])
def test_plain_pytorch_needs_no_source(release):
    flags = path_of(release) if release else []
    assert report(write("a.config", PLAIN), *flags)["findings"] == []
    (finding,) = report(write("a.config", PLAIN.replace("Linear(40", "Linear(41")), *flags)["findings"]
    assert finding["rule"] == "shape-mismatch"


@pytest.mark.parametrize("release", [None, RELEASES[-1]])
def test_plain_pytorch_may_wrap_its_inputs_again(release):
    wrapping = """\
    from returnn.tensor import TensorDict
    data = extern_data["data"]
    mask = ~((data == 0) | (data > 1))
    print(mask.raw_tensor, data.copy_template(name="copy", dtype="int32"))
    extern_data = TensorDict(TensorDict([data]))
    rf.get_run_ctx()"""
    flags = path_of(release) if release else []
    assert report(write("a.config", PLAIN.replace("    rf.get_run_ctx()", wrapping)), *flags)["findings"] == []


def test_a_whole_checkout_may_stand_among_the_recipes():
    write("recipe/returnn/__init__.py", "")
    Path("recipe/returnn/returnn").symlink_to(path_of(RELEASES[0])[1] / "returnn")
    assert rules(ROOT / "samples/frontend/stale_time.config", "--python-path", "recipe") == ["shape-mismatch"]


BEAM_SEARCH = """
def extra():
    return rf.CausalSelfAttention(hidden, hidden, key_dim_total=Dim(8), value_dim_total=Dim(8), num_heads=2)

def step(model, x, labels):
    beam = Dim(1, name="first")
    outer = [batch_dim, beam]
    frame = rf.expand_dim(rf.reduce_mean(x, axis=time), beam)
    memory, bonus = model.extra.default_initial_state(batch_dims=outer), rf.zeros(outer)
    for _ in range(2):
        y, memory = model.extra(frame, axis=single_step_dim, state=memory)
        scores, (parents, _), beam = rf.top_k(model.out(y), k=3, axis=[beam, vocab])
        frame = rf.gather(frame, indices=parents)
        memory = rf.nested.gather_nested(memory, indices=parents)
        bonus = rf.gather(bonus, indices=parents)
        scores = scores + bonus
    return rf.reduce_sum(scores, axis=[dim for dim in scores.dims if dim != batch_dim])
"""


def grave_findings(code):
    found = report(write("a.config", PRELUDE + code), *path_of(RELEASES[-1]))["findings"]
    return [each for each in found if each["severity"] != "note"]


@pytest.mark.parametrize("name", ["memory", "bonus"])
def test_a_state_that_keeps_the_old_beam_is_named(name):
    sound = BEAM_SEARCH
    assert grave_findings(sound) == []
    first = grave_findings(re.sub(rf" +{name} = rf.*gather.*\n", "", sound))[0]
    assert first["message"] == f"'{name}' still has the beam of the last step"
    assert f"({name}, indices=parents)" in first["help"]


def test_a_state_for_more_dims_than_the_input_names_their_list():
    code = """
def extra():
    return rf.LSTM(hidden, Dim(8))

def step(model, x, labels):
    outer = [batch_dim, Dim(1, name="channel")]
    state = model.extra.default_initial_state(batch_dims=outer)
    return model.extra(rf.reduce_mean(x, axis=time), spatial_dim=single_step_dim, state=state)[0]
"""
    first = grave_findings(code)[0]
    assert "which its input lacks" in first["message"]
    assert any(label["message"].startswith("'outer' lists") for label in first["labels"])


def test_the_options_of_a_part_that_fails_to_build_get_a_label():
    code = """
class Part(rf.Module):
    def __init__(self, size=None):
        self.size = size + 1

options = {"class": "__returnn_config__.Part"}

def extra():
    return rf.build_from_dict(options)
"""
    finding = grave_findings(code)[-1]
    assert "build_from_dict() builds this" in [label["message"] for label in finding["labels"]]


def test_a_dim_that_keeps_its_sizes_fails_in_the_second_step():
    step = """
behavior_version += 4

def extra():
    return rf.Conv1d(hidden, hidden, WIDTH, strides=2, padding="same")

def step(model, x, labels):
    x, frames = model.extra(x, in_spatial_dim=time)
    return rf.reduce_mean(x, axis=[frames, hidden])
"""
    stale = report(write("a.config", PRELUDE + step.replace("WIDTH", "4")), *path_of(RELEASES[-1]))["findings"]
    assert [each["severity"] for each in stale if "step 1" in each["message"]] == ["warning"], stale
    assert set(rules(write("b.config", PRELUDE + step.replace("WIDTH", "3")), *path_of(RELEASES[-1]))) == {
        "unused-parameter"
    }


def test_the_formula_of_a_subsampled_spectrogram_is_one_ceiling():
    step = """
extern_data["data"]["dims"] = [batch_dim, time]
step = None

def extra():
    return rf.Conv1d(hidden, hidden, 3, strides=3, padding="same")

def train_step(*, model, extern_data, **_):
    x, frames = rf.audio.log_mel_filterbank_from_raw(extern_data["data"], in_spatial_dim=time, out_dim=feature)
    x, frames = model.extra(model.proj(x), in_spatial_dim=frames)
    x, frames = model.conv(x, in_spatial_dim=frames)
    rf.reduce_sum(model.out(x), axis=vocab).mark_as_loss("sum")
"""
    table = lint("shapes", write("a.config", PRELUDE + step), *path_of(RELEASES[-1])).stdout
    assert re.search(r"out +Linear +\[B, T3, 10\]", table) and "T3 = ceil((len(data) - 399) / 960)" in table


def test_the_history_of_a_causal_attention_grows_with_the_labels():
    step = """
def step(model, x, labels):
    assert Dim(rf.range_over_dim(words) + 1, name="history").get_dim_value() < 50
    return rf.reduce_sum(model.out(x), axis=vocab)
"""
    (finding,) = grave_findings(step)
    assert finding["message"] == "the model needs 'classes' to have a length of at most 49"
