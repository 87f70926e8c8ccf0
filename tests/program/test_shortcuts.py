"""Reusing the call of a block, and the trees in the cache, change no result."""

import json
import random
import re
from pathlib import Path
from textwrap import indent

import pytest
from support import RETURNN, ROOT, lint, needs_returnn, write

STACK = """\
#!rnn.py
import torch
from torch import nn

backend = "torch"
num_epochs = 20
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 40}, "targets": None}
dev = train
optimizer = {"class": "adamw"}
batch_size = 10000
shared, log, gain = {"width": 40}, [], torch.ones(40)


def make_counter():
    count = 0

    def counter(by=0):
        nonlocal count
        count += by
        return count

    return counter


counter = make_counter()


class Block(nn.Module):
    def __init__(self, kernel=3):
        super().__init__()
        self.conv, self.norm = nn.Conv1d(40, 40, kernel, padding=1), nn.BatchNorm1d(40)
        self.spare, self.drop = nn.Linear(40, 40), nn.Dropout(0.1)
        self.uses_spare = True

    def forward(self, x, notes):
        y = self.norm(self.conv(x.transpose(1, 2))).transpose(1, 2)
        y = self.spare(y) if self.uses_spare else y
{inside}
        return x + self.drop(y)


def get_model(**_):
    model = nn.ModuleList(Block() for _ in range(6))
{change}
    return model


def train_step(*, model, data, run_ctx, **_):
    x, notes = data["data"], []
    x = x + model[0].spare.bias  # So the first block gets what the others do.
{before}
    for number, block in enumerate(model):
{between}
        x = block(x, notes)
{after}
    run_ctx.mark_as_loss(x.sum(), "loss")
"""
# Each has the rule that only a run of the odd block shows.
VARIANTS = {
    "equal blocks": (None, {}),
    "another kernel": ("shape-mismatch", {"change": "model[4] = Block(5)"}),
    "another flag": (None, {"change": "model[4].uses_spare = False"}),
    "another dtype": ("dtype-mismatch", {"change": "model[5].spare.double()"}),
    "a frozen block": ("wrong-mode", {"change": "model[3].requires_grad_(False)"}),
    "a shared part": (None, {"change": "model[4].spare = model[3].spare"}),
    "a hook": ("shape-mismatch", {"change": "model[4].register_forward_pre_hook(lambda _, a: (a[0][..., 1:], a[1]))"}),
    "a global that the loop changes": (
        "shape-mismatch",
        {"inside": "y = y[..., : shared['width']]", "between": "shared['width'] = 40 if number < 4 else 39"},
    ),
    "a list that the loop fills": (
        "shape-mismatch",
        {"inside": "y = y[..., 1:] if len(notes) > 4 else y", "between": "notes.append(0)"},
    ),
    "a list that the blocks fill": ("model-error", {"inside": "notes.append(y)", "after": "assert len(notes) < 6"}),
    "a result that each block keeps": (None, {"inside": "self.last = y", "after": "x = x + model[5].last"}),
    "a counter": (None, {"inside": "self.norm.num_batches_tracked += 1"}),
    "an input that is changed in place": ("backward-error", {"inside": "y = y * x\nx.mul_(2)"}),
    "no gradient for the last ones": (
        "missing-loss",
        {"between": "torch.set_grad_enabled(number < 4)", "after": "torch.set_grad_enabled(True)"},
    ),
    "blocks that are skipped at random": (None, {"between": "if torch.rand(()) < 0.1:\n    continue"}),
    "a result that the loop adds to": (None, {"between": "x += 1"}),
    "a result that the loop changes in place": (None, {"between": "x = x.relu_() * 2 if number else x"}),
    "a result that the loop gives an axis": (None, {"between": "x = x.unsqueeze_(0)[0]"}),
    "a dict that the loop empties": (
        None,
        {"inside": "return {1: x + self.drop(y)}", "between": "x = x.pop(1) if number else x", "after": "x = x[1]"},
    ),
    "a list that the loop empties": (
        None,
        {"inside": "return [x + self.drop(y)]", "between": "x = x.pop() if number else x", "after": "x = x[0]"},
    ),
    "a block that is called twice": (None, {"after": "x = model[2](x, notes)"}),
}


def stack(**parts):
    def fill(match):
        return indent(parts.get(match[1], ""), " " * (8 if match[1] in ("inside", "between") else 4))

    return re.sub(r"^\{(\w+)\}", fill, STACK, flags=re.M)


def both_ways(command, config, *flags):
    quick, plain = (
        json.loads(lint(command, config, "--no-cache", "--output-format=json", *flags, *more, status=None).stdout)
        for more in ([], ["--no-shortcuts"])
    )
    assert quick == plain
    return quick


@pytest.mark.parametrize("rule, parts", VARIANTS.values(), ids=VARIANTS)
def test_a_block_that_differs_is_run(rule, parts):
    config = write("a.config", stack(**parts))
    grave = [each["rule"] for each in both_ways("check", config)["findings"] if each["severity"] != "note"]
    assert grave[:1] == ([rule] if rule else [])
    both_ways("shapes", config)
    both_ways("memory", config)


CONTEXT = "from returnn.torch.context import get_run_ctx\n"
# A width as a block reads it, and what makes that 39.
WIDTHS = {
    "a global dict": ("shared['width']", "shared['width'] = 39"),
    "a global list": ("40 - len(log)", "log.append(0)"),
    "a closure": ("40 - counter()", "counter(1)"),
    "a global tensor": ("41 - gain.dim()", "gain.unsqueeze_(0)"),
    "an argument": ("40 - len(notes)", "notes.append(0)"),
    "an attribute": ("getattr(self, 'width', 40)", "model[4].width = 39"),
    "the context": ("getattr(get_run_ctx(), 'width', 40)", "run_ctx.width = 39"),
    "the mode": ("40 if self.norm.training == self.training else 39", "model[4].norm.eval()"),
    "a frozen weight": ("39 + self.spare.weight.requires_grad", "model[4].spare.requires_grad_(False)"),
}


@pytest.mark.parametrize("place", ["before", "between"])
@pytest.mark.parametrize("width, change", WIDTHS.values(), ids=WIDTHS)
def test_a_block_is_run_in_the_epoch_that_changes_what_it_sees(width, change, place):
    condition = "run_ctx.epoch > 3" + (" and number == 4" if place == "between" else "")
    parts = {"inside": f"{CONTEXT}y = y[..., : {width}]", place: f"if {condition}:\n    {change}"}
    found = both_ways("check", write("a.config", stack(**parts)))["findings"]
    assert [each["message"][-7:] for each in found if each["severity"] == "error"] == ["epoch 4"]


@pytest.mark.parametrize("width", ["40 if get_run_ctx().epoch < 4 else 39", "43 - get_run_ctx().epoch"])
def test_a_block_that_asks_for_the_epoch_is_run_in_each(width):
    config = write("a.config", stack(inside=f"{CONTEXT}y = y[..., : {width}]"))
    found = both_ways("check", config)["findings"]
    assert [each["message"][-7:] for each in found if each["severity"] == "error"] == ["epoch 4"]


def test_a_later_trial_gets_the_results_and_the_gradients_of_its_own_step():
    config = stack(
        inside=f"{CONTEXT}return x + self.drop(y), log, get_run_ctx().epoch",
        before="x = (x * 2 if run_ctx.epoch > 3 else x), log, run_ctx.epoch",
        between="x, given, epoch = x\nassert given is log and (epoch > 3) == (run_ctx.epoch > 3)\n"
        "log.append(0)\nlog.pop()",
        after="x = x[0]",
    )
    assert [each["rule"] for each in both_ways("check", write("a.config", config))["findings"]] == ["padding-leak"]


def test_a_trial_that_two_goals_lead_to_counts_once():
    def layers(code):
        return both_ways("check", write("a.config", stack(after=code)))["files"][0]["layers"]

    assert layers("x = nn.ReLU()(x) + sum(each.sum() for each in x)") == layers("") + 1


@pytest.mark.parametrize("seed", range(30))
def test_mixed_variants_give_the_same(seed):
    rng = random.Random(seed)
    width, change = rng.choice(list(WIDTHS.values()))
    condition = rng.choice(["run_ctx.epoch > 3", "run_ctx.global_step > 7", "torch.rand(()) < 0.5"])
    parts = {"inside": f"{CONTEXT}y = y[..., : {width}]", "before": f"if {condition}:\n    x = x * 2"}
    extra = [{rng.choice(["before", "between", "after"]): f"if {condition}:\n    {change}"}][: rng.randrange(2)]
    for each in extra + [variant for _, variant in rng.sample(list(VARIANTS.values()), 2)]:
        parts |= {place: parts.get(place, "") + "\n" + code for place, code in each.items()}
    both_ways("check", write("a.config", stack(**parts)))


@needs_returnn
@pytest.mark.parametrize("config", sorted((ROOT / "samples").glob("[!b]*/*.config")), ids=lambda path: path.stem)
def test_the_samples_give_the_same(config):
    both_ways("check", config, "--python-path", RETURNN)


def frontend(step):
    prelude = re.search(r"```python\n(.*?)```", (ROOT / "tests/frontend/cases.md").read_text(), re.S)[1]
    return write("a.config", prelude + step)


LATER_STEPS = {
    "nothing": ("", None),
    "a batch of one": ("assert x.raw_tensor[:, 0].squeeze().dim() == 2", "1 sequence"),
    "a dim that keeps its sizes": ("x, frames = model.extra(x, in_spatial_dim=time)", "step 1"),
    "a shorter batch": ("assert x.raw_tensor.shape[1] > 120", "at least 121"),
}


@needs_returnn
@pytest.mark.parametrize("line, words", LATER_STEPS.values(), ids=LATER_STEPS)
def test_the_step_that_follows_the_first_is_blamed_for_one_change(line, words):
    config = frontend(f"""
behavior_version += 4

def extra():
    return rf.Conv1d(hidden, hidden, 4, strides=2, padding="same")

def step(model, x, labels):
    frames = time
    {line}
    return rf.reduce_mean(x, axis=[frames, hidden])
""")
    found = both_ways("check", config, "--python-path", RETURNN, "--ignore=unused-parameter")["findings"]
    assert [words in json.dumps(each) for each in found] == ([True] if words else [])


@needs_returnn
def test_no_error_rests_on_a_mask_that_a_reused_call_has_not_left_in_its_dim():
    config = frontend("""
num_epochs = 9

class Block(rf.Module):
    def __init__(self):
        super().__init__()
        self.linear = rf.Linear(hidden, hidden)

    def __call__(self, x):
        return self.linear(x) - rf.reduce_mean(x, axis=time)

def extra():
    return rf.Sequential(Block() for _ in range(5))

def step(model, x, labels):
    for number, block in enumerate(model.extra):
        if number == 3 and rf.get_run_ctx().epoch > 3:
            time.dyn_size_ext = time.dyn_size_ext - 1
        x = block(x)
    return rf.reduce_mean(x, axis=[time, hidden])
""")
    assert both_ways("check", config, "--python-path", RETURNN, "--ignore=unused-parameter")["findings"] == []


@needs_returnn
def test_a_decoder_of_the_frontend_gives_the_same():
    step = """
from returnn.frontend.decoder.transformer import TransformerDecoder
from returnn.frontend.encoder.conformer import ConformerEncoder

def extra():
    parts = rf.Module()
    parts.encoder = ConformerEncoder(hidden, hidden, input_layer=None, num_layers=4, num_heads=2)
    parts.decoder = TransformerDecoder(hidden, vocab, Dim(8, name="model"), num_layers=4, num_heads=2)
    return parts

def step(model, x, labels):
    decoder = model.extra.decoder
    encoded = decoder.transform_encoder(model.extra.encoder(x, in_spatial_dim=time)[0], axis=time)
    state = decoder.default_initial_state(batch_dims=[batch_dim])
    return rf.reduce_sum(decoder(labels, spatial_dim=words, state=state, encoder=encoded)[0], axis=[words, vocab])
"""
    config = frontend(step)
    (file,) = both_ways("check", config, "--python-path", RETURNN)["files"]
    assert file["layers"] == file["layers_checked"] > 100
    both_ways("shapes", config, "--python-path", RETURNN)


@needs_returnn
def test_trees_from_the_cache_give_the_same(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    write("sizes.py", "def width():\n    return 40\n")
    code = stack(inside="y = y[..., : width()]").replace("import torch\n", "import torch\nfrom sizes import width\n")
    code += 'extern_data = {"data": {"dim": 40}}\n'
    code = code.replace("data, run_ctx, **_):", "extern_data, **_):\n    import returnn.frontend as rf")
    config = write(
        "a.config",
        code.replace('data["data"]', 'extern_data["data"].raw_tensor').replace("run_ctx", "rf.get_run_ctx()"),
    )

    def shown(*flags):
        done = lint("shapes", config, "--python-path", f".:{RETURNN}", *flags, status=None)
        return done.stdout + done.stderr

    def entries():
        return {path: path.read_bytes() for path in cache.glob("*/*/*")}

    fresh = shown("--no-cache")
    assert entries() == {}
    assert shown() == fresh
    written = entries()
    assert len(written) > 50
    assert shown() == fresh
    assert entries() == written
    for path, content in written.items():
        path.write_bytes(content[:-3] + b"???")
    assert shown() == fresh
    assert entries() == written
    Path("sizes.py").write_text("def width():\n    return 39\n")
    assert shown() == shown("--no-cache") != fresh
    assert len(entries()) <= len(written) + 5
