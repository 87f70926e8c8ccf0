"""Jobs that load the files in `files`, with what `check` must say. tests/conformance runs them with RETURNN."""

from typing import NamedTuple

JOB = """\
#!rnn.py
import os
import torch
from torch import nn
import returnn.frontend as rf
from returnn.forward_iface import ForwardCallbackIface
from returnn.tensor import Dim, batch_dim

here = os.path.dirname(os.path.abspath(__file__)) + "/files/"
backend, device, behavior_version = "torch", "cpu", 21
extern_data = {"data": {"dim": 9}}
train = {"class": "Task12AXDataset", "num_seqs": 4}
forward_data = dict(train)
batch_size, num_epochs, learning_rate, model = 400, 1, 0.01, "out/epoch"
optimizer = {"class": "adam"}
torch_dataloader_opts = {"num_workers": 0}
forward_callback = ForwardCallbackIface

def parts(head="head", labels=2):
    return nn.ModuleDict({"encoder": nn.Linear(9, 4), "norm": nn.BatchNorm1d(4), head: nn.Linear(4, labels)})

def get_model(**_):
    return make()

def scores(model, extern_data):
    x = extern_data["data"].raw_tensor
    for layer in model.modules():
        x = layer(x) if isinstance(layer, nn.Linear) else x
    return x

def train_step(*, model, extern_data, **_):
    rf.get_run_ctx().mark_as_loss(scores(model, extern_data).sum(), "sum")

def forward_step(*, model, extern_data, **_):
    rf.get_run_ctx().mark_as_output(scores(model, extern_data).sum((1, 2)), "sum", dims=[batch_dim])

def preload(name="model.pt", **options):
    return {"base": {"filename": here + name, "init_for_train": True, **options}}

make = parts
"""
FORWARD = 'task = "forward"\n'
RENAMED = 'make = lambda: parts("ctc")\n'
NESTED = 'make = lambda: nn.ModuleDict({"am": parts(), "out": nn.Linear(2, 3)})\n'
OWN = "def make():\n    model = {}\n    model.load_state_dict({})\n    return model\n"
SHARDS = """\
import json
from safetensors.torch import load_file
with open(here + "model.safetensors.index.json") as index:
    shards = sorted(set(json.load(index)["weight_map"].values()))
merged = lambda: {name: tensor for shard in shards for name, tensor in load_file(here + shard).items()}
"""
EACH_SHARD = SHARDS + (
    'preload_from_files = {each: preload(each, checkpoint_key=None, ignore_missing=True)["base"] for each in shards}\n'
)


class Case(NamedTuple):
    code: str
    finding: str = ""
    """Its severity and rule."""
    words: str = ""
    stops: bool | None = None
    """Whether RETURNN stops. By default it does at an error."""


MISMATCH = "error checkpoint-mismatch"
CASES = {
    "load": Case(FORWARD + 'load = here + "model"'),
    "load with its ending": Case(FORWARD + 'load = here + "model.pt"'),
    "old format": Case(FORWARD + 'load = here + "legacy"'),
    "PyTorch 2.0": Case(FORWARD + 'load = here + "torch20"'),
    "PyTorch 2.0 renamed": Case(FORWARD + RENAMED + 'load = here + "torch20"', MISMATCH, "it has 'head'"),
    "ZIP64": Case(FORWARD + 'load = here + "zip64"'),
    "renamed": Case(FORWARD + RENAMED + 'load = here + "zip64"', MISMATCH, "'ctc' (2 parameters); it has 'head', of"),
    "other vocabulary": Case(
        FORWARD + 'make = lambda: parts(labels=3)\nload = here + "legacy"',
        MISMATCH,
        "'head.weight' is [3, 4] in the model, but [2, 4] in the checkpoint 'legacy.pt'",
    ),
    "wrapped": Case(FORWARD + NESTED + 'load = here + "model"', MISMATCH, "it has those of 'am' without that prefix"),
    "spare weights": Case(
        FORWARD + 'make = lambda: nn.ModuleDict({"encoder": nn.Linear(9, 4)})\nload = here + "model"'
    ),
    "import": Case('import_model_train_epoch1 = here + "model"'),
    "import renamed": Case(RENAMED + 'import_model_train_epoch1 = here + "model"', MISMATCH, "'ctc'"),
    "absent": Case(FORWARD + 'load = here + "other"', "warning missing-file", "'other.pt' is not there", True),
    "elsewhere": Case(FORWARD + 'load = "/cluster/models/epoch.010"', stops=True),
    "no checkpoint": Case(FORWARD + 'load = here + "three.pkl"', "error damaged-file", "not written by torch.save"),
    "preload": Case("preload_from_files = preload()"),
    "preload of a search": Case(RENAMED + "preload_from_files = preload(init_for_train=False)"),
    "prefix": Case(NESTED + 'preload_from_files = preload(prefix="am.")'),
    "no prefix": Case(NESTED + "preload_from_files = preload()", MISMATCH, "with the prefix 'am.'"),
    "prefix without its dot": Case(NESTED + 'preload_from_files = preload(prefix="am")', MISMATCH, "write 'am.'"),
    "prefix without its dot or a file": Case(
        NESTED + 'preload_from_files = preload(prefix="am", filename="a.pt")', MISMATCH, "write 'am.'"
    ),
    "prefix of an inner part": Case(
        NESTED + 'preload_from_files = preload(prefix="head.", filename="a.pt")', MISMATCH, "did you mean 'am.head.'?"
    ),
    "preload renamed": Case(
        RENAMED + "preload_from_files = preload()", MISMATCH, "var_name_mapping = {'ctc.weight': 'head.weight', ...}"
    ),
    "mapped": Case(
        RENAMED
        + 'preload_from_files = preload(var_name_mapping={"ctc.weight": "head.weight", "ctc.bias": "head.bias"})'
    ),
    "mapped backwards": Case(
        RENAMED + 'preload_from_files = preload(var_name_mapping={"head.bias": "ctc.bias"})', MISMATCH, "'ctc.bias'"
    ),
    "silently random": Case(
        RENAMED + "preload_from_files = preload(ignore_missing=True)",
        "warning checkpoint-mismatch",
        "'ctc' stays random",
    ),
    "random on purpose": Case(
        RENAMED + 'preload_from_files = preload(ignore_missing=True, ignore_params_prefixes=["head."])'
    ),
    "a new head": Case('make = lambda: parts("ctc", 5)\npreload_from_files = preload(ignore_missing=True)'),
    "custom function": Case(
        RENAMED
        + "def find(*, name, preload_model_state, **_):\n"
        + '    return preload_model_state.get(name.replace("ctc", "head"))\n'
        + "preload_from_files = preload(custom_missing_load_func=find)"
    ),
    "custom function, other shape": Case(
        RENAMED + "preload_from_files = preload(custom_missing_load_func=lambda **_: torch.zeros(2, 4))",
        MISMATCH,
        "gives a tensor of shape [2, 4] for 'ctc.bias', which has [2]",
    ),
    "bare": Case('preload_from_files = preload("bare.pt", checkpoint_key=None)'),
    "bare without its key": Case('preload_from_files = preload("bare.pt")', MISMATCH, "has no entry 'model'"),
    "safetensors": Case('preload_from_files = preload("model.safetensors", checkpoint_key=None)'),
    "safetensors renamed": Case(
        RENAMED + 'preload_from_files = preload("model.safetensors", checkpoint_key=None)', MISMATCH, "'head'"
    ),
    "index of shards": Case(
        'preload_from_files = preload("model.safetensors.index.json", checkpoint_key=None)',
        "error damaged-file",
        "only lists their shards",
    ),
    "an entry for each shard": Case(EACH_SHARD),
    "an entry for each shard, other vocabulary": Case(
        EACH_SHARD + "make = lambda: parts(labels=3)", MISMATCH, "[2, 4] in the checkpoint 'model-00002-of-00002."
    ),
    "own load of shards": Case(SHARDS + OWN.format("parts()", "merged()")),
    "own load of shards, renamed": Case(SHARDS + OWN.format('parts("ctc")', "merged()"), MISMATCH, "it has 'head'"),
    "own load": Case(OWN.format("parts()", 'torch.load(here + "bare.pt")')),
    "own load renamed": Case(OWN.format('parts("ctc")', 'torch.load(here + "bare.pt")'), MISMATCH, "it has 'head'"),
    "own load, not strict": Case(OWN.format('parts("ctc")', 'torch.load(here + "bare.pt"), strict=False')),
    "own load of too much": Case(
        OWN.format('nn.ModuleDict({"encoder": nn.Linear(9, 4)})', 'torch.load(here + "model.pt")["model"]'),
        MISMATCH,
        "'norm' and 'head', which the module lacks",
    ),
    "older names of a normalised weight": Case(
        OWN.format(
            "nn.utils.parametrizations.weight_norm(nn.Linear(9, 2))",
            "nn.utils.weight_norm(nn.Linear(9, 2)).state_dict()",
        )
    ),
    "a buffer that is not saved": Case(
        "def cached():\n    model = parts()\n"
        "    model.cache = nn.Buffer(torch.ones(2), persistent=False)\n    return model\n"
        + OWN.format("cached()", 'torch.load(here + "bare.pt")')
    ),
    "own way of loading": Case(
        "class Lenient(nn.Linear):\n    def _load_from_state_dict(self, *args):\n        pass\n"
        + OWN.format("Lenient(9, 2)", "{}")
    ),
}
