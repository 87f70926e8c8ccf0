"""`graph --depth` and `shapes --against`, and the near misses of the rules about whole models."""

from support import lint, report, rules, write

CONFIG = """\
#!rnn.py
from torch import nn
backend, batch_size, optimizer = "torch", 1000, {"class": "adamw"}
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 40}, "targets": None}

class Block(nn.Module):
    def __init__(self, width=64, norm=None, up=None):
        super().__init__()
        self.norm, self.up, self.down = norm or nn.LayerNorm(40), up or nn.Linear(40, width), nn.Linear(width, 40)
    def forward(self, x):
        return self.down(self.up(self.norm(x)))

def train_step(*, model, data, run_ctx, **_):
    run_ctx.mark_as_loss(model(data["data"]).sum(), "sum")

def get_model(**_):
    norm, up = nn.LayerNorm(40), nn.Linear(40, 64)
    return nn.Sequential(PARTS)
"""


def config(name, parts):
    return write(name, CONFIG.replace("PARTS", parts))


def test_a_module_below_the_depth_is_drawn_as_one_node():
    path = config("a.config", "Block(), Block(32), nn.Linear(40, 5)")
    shallow, deep = lint("graph", path, "--depth", "1").stdout, lint("graph", path).stdout
    assert "LayerNorm" in deep and "LayerNorm" not in shallow
    assert shallow.count("->") == 4
    assert "loss: sum" in shallow


def test_a_large_model_is_drawn_as_far_as_it_fits_a_page():
    path = config("a.config", "*[Block(width) for width in range(8, 24)]")
    assert "LayerNorm" not in lint("graph", path).stdout
    assert lint("graph", path, "--depth", "2").stdout.count("LayerNorm") == 16


def test_blocks_that_take_turns_are_folded():
    path = config("a.config", "*[Block(width) for width in [8, 16] * 8], nn.Linear(40, 5)")
    table = lint("shapes", path).stdout
    assert "0..14 (8 times, in turn)" in table and "1..15 (8 times, in turn)" in table
    assert "\n  16 " in table
    assert lint("graph", path).stdout.count("LayerNorm") == 2


WINDOWS = """
class Windows(nn.Module):
    def forward(self, x):
        return x.unfold(1, 400, 160).mean(-1)[:, ::3][:, ::2]
"""


def test_a_long_formula_has_a_short_name():
    path = write("a.config", CONFIG.replace("PARTS", "Windows(), Block()") + WINDOWS)
    for command in ["shapes"], ["graph"], ["graph", "--output-format", "mermaid"]:
        text = lint(*command, path).stdout
        assert "[B, T1, 40]" in text
        assert text.count("ceil(") == text.count("T1 = ceil((len(data) - 399) / 960)") == 1
    assert "[B, T1 = 2, 40]" in lint("shapes", path, "--length", "data=1360").stdout
    assert "T1" not in lint("shapes", path, "--output-format", "json").stdout


def test_the_table_keeps_its_width_and_all_names():
    name = "Long" * 16
    more = f"class {name}(Block):\n    pass\n"
    parts = f"OrderedDict({'very_' * 10}long={name}(), short=Block())"
    path = write("a.config", CONFIG.replace("PARTS", parts) + more + "from collections import OrderedDict\n")
    table = lint("shapes", path).stdout
    assert max(map(len, table.splitlines())) <= 120
    assert name in table and "very_" * 10 in table


def test_an_uneven_split_names_the_divisor():
    for sizes, said in ("3, 40 // 3", "40 is not divisible by 3"), ("7, -1", "40 is not divisible by 7"), ("4, 7", ""):
        more = f"class Split(nn.Module):\n    def forward(self, x):\n        return x.view(*x.shape[:2], {sizes})\n"
        [found] = report(write("a.config", CONFIG.replace("PARTS", "Block(), Split()") + more))["findings"]
        assert found["message"].partition("]: ")[2] == said


def test_a_tensor_of_unknown_dtype_is_named():
    more = """
class Scale(nn.Module):
    def forward(self, x):
        import scipy
        cast = x.to(dtype=scipy.kind)
        doubled = cast * 2
        return doubled.dtype
"""
    said = lint("check", write("a.config", CONFIG.replace("PARTS", "Block(), Scale()") + more), status=None).stdout
    assert (
        "the dtype of `cast * 2` (a.config:24), which is unknown from `x.to(dtype=scipy.kind)` (a.config:23) on" in said
    )


def test_two_variants_differ_in_what_is_listed():
    first, second = config("a.config", "Block(), Block()"), config("b.config", "Block(32), Block(32), Block()")
    rows = [" ".join(line.split()) for line in lint("shapes", first, "--against", second).stdout.splitlines()]
    assert "*.up (2 times) parameters 2,624 1,312" in rows
    assert [row for row in rows if row.startswith("2")] == ["2 class absent Block"]
    assert not any("norm" in row for row in rows)
    assert lint("shapes", first, "--against", first).stdout.startswith("No class")
    lint("shapes", first, "--against", "absent.config", status=2)


def test_a_norm_is_shared_by_mistake_only_where_nothing_else_is():
    assert "shared-norm" in rules(config("a.config", "Block(norm=norm), Block(norm=norm)"))
    assert "shared-norm" not in rules(config("b.config", "Block(norm=norm, up=up), Block(norm=norm, up=up)"))
    assert "shared-norm" not in rules(config("c.config", "*[Block()] * 2"))


def test_only_the_training_data_of_several_gpus_needs_chance():
    text = CONFIG.replace("PARTS", "Block()") + "dev = {**train, 'seq_ordering': 'sorted'}\n"
    assert "same-batches" not in rules(write("a.config", text + "torch_distributed = {}\n"))
    assert "same-batches" not in rules(write("b.config", text + "train = dev\n"))
    assert "same-batches" in rules(write("c.config", text + "train = dev\ntorch_distributed = {}\n"))


def test_a_model_for_another_backend_is_said_to_be_unchecked():
    text = "#!rnn.py\nbackend = 'tensorflow'\ndef get_model(**_):\n    pass\n"
    assert "followed only for the backend 'torch'" in lint("check", write("a.config", text), status=None).stdout


def test_a_generator_that_recurses_on_an_unknown_value_reaches_no_limit():
    step = """
def indices(sizes):
    if not sizes:
        yield ()
        return
    for rest in indices(sizes[1:]):
        yield (0, *rest)

def train_step(*, model, data, run_ctx, **_):
    import scipy
    print(list(indices(scipy.sizes())))
    run_ctx.mark_as_loss(model(data["data"]).sum(), "sum")
"""
    assert "limit-exceeded" not in rules(write("a.config", CONFIG.replace("PARTS", "Block()") + step))
