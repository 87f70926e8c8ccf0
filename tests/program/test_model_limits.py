"""Model code without end or of absurd size gets an answer: never a crash, a hang or a false error."""

from textwrap import indent

import pytest
from support import report, write

CONFIG = """\
#!rnn.py
from net import Model, train_step

backend = "torch"
device = "cpu"
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 40}, "targets": None}
optimizer = {"class": "adamw"}
batch_size = 10000
get_model = Model
"""
NET = """\
import torch
from torch import nn
{top}

class Model(nn.Module):
    def __init__(self, **_):
        super().__init__()
        self.out = nn.Linear(40, 40)
{build}

    def forward(self, x):
{forward}
        return self.out(x)


def train_step(*, model, data, run_ctx, **_):
    run_ctx.mark_as_loss(model(data["data"]).sum(), "loss")
"""
MISFIT = "x = x[..., :7]"


def findings(top="", build="", forward=""):
    write("net.py", NET.format(top=top, build=indent(build, " " * 8), forward=indent(forward, " " * 8)))
    write("a.config", CONFIG)
    return report("a.config", "--python-path", ".")["findings"]


def grave(**parts):
    return [each["rule"] for each in findings(**parts) if each["severity"] != "note"]


def test_the_model_is_sound_and_checked():
    assert findings() == []
    assert grave(forward=MISFIT) == ["shape-mismatch"]


ENDLESS = {
    "a module that calls itself": {"forward": "x = self(x)"},
    "a module that calls itself twice": {"forward": "x = self(x) + self(x)"},
    "a module that builds itself": {"build": "self.inner = Model()"},
    "a container that holds itself": {
        "build": "self.s = nn.Sequential()\nself.s.append(self.s)",
        "forward": "self.s(x)",
    },
    "a hook that calls its module": {"build": "self.out.register_forward_hook(lambda m, args, y: m(y))"},
    "a property that reads itself": {
        "top": "nn.Module.width = property(lambda self: self.width)",
        "build": "self.width",
    },
    "a loop in the module": {"top": "while True:\n    pass"},
    "a loop in the constructor": {"build": "while True:\n    pass"},
    "a loop in the step": {"forward": "while True:\n    x = x + 1"},
    "a loop over the length": {"forward": "n = x.shape[1]\nwhile n > 0:\n    n += 1"},
    "a tensor that gains axes": {"forward": "while True:\n    x = x[None]"},
    "a list of tensors that grows": {"forward": "xs = []\nwhile True:\n    xs.append(self.out(x))"},
    "a billion layers": {"build": "self.all = nn.ModuleList(nn.Linear(4, 4) for _ in range(10**9))"},
    "an LSTM of a billion layers": {"build": "self.lstm = nn.LSTM(4, 4, 10**9)"},
    "a trillion pieces": {"forward": "torch.zeros(1).expand(2**40).split(1)"},
    "a trillion rows": {"forward": "torch.zeros(1).expand(2**40).unbind()"},
    "a tree that doubles": {
        "build": "import copy\nfor _ in range(60):\n    self.add_module(str(_), copy.deepcopy(self))"
    },
}


@pytest.mark.parametrize("parts", ENDLESS.values(), ids=ENDLESS)
def test_code_without_end_meets_a_limit(parts):
    assert set(grave(**parts)) == {"limit-exceeded"}


HUGE = [
    "torch.zeros(2**20, 2**20, 2**20).sum(0)",
    "torch.arange(2**40).flip(0)[::3]",
    "torch.eye(2**30).tril()",
    "torch.zeros(1).expand(2**20, 2**20).tolist()",
    "torch.zeros(2**40, 0).tolist()",
    "torch.zeros([1] * 5000).squeeze()",
    "x.repeat(1, 2**40, 1).transpose(0, 1).reshape(-1)",
    "nn.functional.pad(x, (0, 0, 2**50, 2**50))",
    "nn.functional.one_hot(torch.arange(3), 2**50)",
    "nn.Embedding(2**40, 2**20)(torch.arange(3))",
]


@pytest.mark.parametrize("code", HUGE)
def test_a_huge_shape_costs_nothing(code):
    assert grave(forward=f"{code}\n{MISFIT}") == ["shape-mismatch"]


OVERFLOWING = [
    "torch.zeros(2**62, 2**62).flatten()",
    "torch.zeros(2**64)",
    "x.repeat(2**62, 2**62, 1).view(-1, 40)",
    "nn.functional.pad(x, (2**63 - 1, 2**63 - 1))",
    "torch.arange(-2**63, 2**63 - 1)",
    "for _ in range(100):\n    x = torch.cat([x, x], 1)",
    "self.wide = nn.Linear(2**62, 2**62)",
]


@pytest.mark.parametrize("code", OVERFLOWING)
def test_sizes_beyond_64_bits(code):
    assert "internal-error" not in grave(forward=code)


def test_a_cycle_of_imports_that_python_accepts():
    write("first.py", "import second\n\ndef width():\n    return second.WIDTH\n")
    write("second.py", "import first\nimport net\n\nWIDTH = 7\n")
    assert grave(top="import first", forward="x = x[..., : first.width()]") == ["shape-mismatch"]


def test_a_cycle_of_imports_that_python_refuses():
    write("first.py", "from net import Model\n")
    assert any("Model" in each["message"] for each in findings(top="import first"))


def test_a_long_chain_of_imports():
    for number in range(3000):
        write(f"link{number}.py", f"from link{number + 1} import WIDTH\n")
    write("link3000.py", "WIDTH = 7\n")
    assert set(grave(top="from link0 import WIDTH", forward="x = x[..., :WIDTH]")) == {"limit-exceeded"}


def test_a_module_of_five_megabytes():
    block = (
        "class Block{0}(nn.Module):\n    def forward(self, x):\n        return torch.relu(x[..., : {0}]) * 2 + 1\n\n\n"
    )
    path = write("blocks.py", "import torch\nfrom torch import nn\n" + "".join(map(block.format, range(50_000))))
    assert path.stat().st_size > 5 << 20
    assert grave(top="import blocks", forward="x = blocks.Block7()(x)") == ["shape-mismatch"]
