"""Reusing the call of an equal block, and the trees in the cache, change no result."""

import json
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
shared = {"width": 40}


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


def stack(inside="", change="", between="", after=""):
    parts = {"inside": (inside, 8), "change": (change, 4), "between": (between, 8), "after": (after, 4)}
    return re.sub(r"^\{(\w+)\}", lambda m: indent(parts[m[1]][0], " " * parts[m[1]][1]), STACK, flags=re.M)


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
