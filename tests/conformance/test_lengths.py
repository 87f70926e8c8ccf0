"""Random chains of layers that change the length. CHAINS sets their number, and FIRST_SEED picks others."""

import json
import os
import random

import pytest
import real_returnn
from support import lint, report, write

FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
each_seed = pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CHAINS", 30))))
LENGTHS = range(1, 41)


def random_layer(dice, stride=None):
    """Each keeps the shape [batch, time, 4]. With a stride, it divides the length by about that."""
    size, padding = dice.randint(1, 4), dice.choice(["same", "same", "valid"])
    step = stride or dice.randint(1, 3)
    shrinking = [
        {"class": "conv", "filter_size": [size], "strides": step, "padding": padding, "n_out": 4},
        {"class": "pool", "mode": "max", "pool_size": [max(size, step)], "strides": step, "padding": padding},
        {"class": "slice", "axis": "T", "slice_start": dice.choice([None, None, 1]), "slice_step": step},
    ]
    others = [
        {"class": "conv", "filter_size": [size], "dilation_rate": 2, "padding": padding, "n_out": 4},
        {"class": "transposed_conv", "filter_size": [size + step], "strides": [step], "padding": padding, "n_out": 4},
        {"class": "pad", "axes": "T", "padding": (size, step), "mode": dice.choice(["constant", "reflect"])},
        {"class": "slice", "axis": "T", "slice_end": dice.choice([-size, 5 * size])},
        {"class": "resize", "axis": "T", "factor": step, "kind": "nn"},
        {"class": "repeat", "axis": "T", "repetitions": step},
    ]
    return dice.choice(shrinking if stride else shrinking + others)


def chain(prefix, layers):
    names = ["data"] + [f"{prefix}{number}" for number in range(len(layers))]
    return {name: {**layer, "from": source} for source, name, layer in zip(names, names[1:], layers, strict=False)}


def examine(network):
    """The findings about lengths, and RETURNN's runs by length."""
    entries = "".join(f"    {name!r}: {layer},\n" for name, layer in network.items())
    text = f"#!rnn.py\nuse_tensorflow = True\nextern_data = {{'data': {{'dim': 4}}}}\nnetwork = {{\n{entries}}}\n"
    print(text)
    path = write("a.config", text)
    findings = report(path, "--task", "forward")["findings"]
    assert all("length" in finding["rule"] for finding in findings), findings
    lengths = sorted({*LENGTHS, *(finding["witness"]["data"] for finding in findings)})
    real = real_returnn.ask(path, ["++task", "forward"], batches=[{"data": length} for length in lengths])
    assert not real.error
    runs = dict(zip(lengths, real.runs, strict=True))
    return findings, runs


def fails(run):
    """An output without frames counts too: whether TensorFlow then stops depends on the operation."""
    return isinstance(run, str) or any(0 in shape for shape in run.values())


def assert_findings_are_true_and_complete(findings, runs):
    for finding in findings:
        run = runs[finding["witness"]["data"]]
        assert isinstance(run, str) if finding["severity"] == "warning" else fails(run), finding
    if any(finding["rule"] != "minimum-length" for finding in findings):
        return
    too_short = max((finding["witness"]["data"] for finding in findings), default=0)
    assert {length: run for length, run in runs.items() if length > too_short and isinstance(run, str)} == {}


@each_seed
def test_lengths_along_a_chain(seed):
    dice = random.Random(seed)
    network = chain("a", [random_layer(dice) for _ in range(dice.randint(2, 4))])
    findings, runs = examine(network | {"output": {"class": "copy", "from": list(network)[-1]}})
    assert_findings_are_true_and_complete(findings, runs)
    for length, run in runs.items():
        if fails(run) or any(layer.get("slice_end", 0) > run[name][1] for name, layer in network.items()):
            continue  # A slice beyond the end declares a size that it does not have.
        shapes = lint("shapes", "a.config", "--output-format", "json", "--length", f"data={length}", status=None)
        layers = json.loads(shapes.stdout)["layers"]
        ours = {name: [dim["extent"] for dim in layers[name]["dims"] if dim["kind"] == "spatial"] for name in network}
        assert ours == {name: [run[name][1]] for name in network}, f"at length {length}"


@each_seed
def test_two_chains_that_are_tied(seed):
    dice = random.Random(seed)
    first, second = dice.randint(1, 3), dice.randint(1, 3)
    network = chain("a", [random_layer(dice, first), random_layer(dice, second)])
    network |= chain("b", [random_layer(dice, first * second)])
    network["tied"] = {"class": "reinterpret_data", "from": "b0", "size_base": "a1"}
    network["output"] = {"class": "combine", "kind": "add", "from": ["a1", "tied"]}
    assert_findings_are_true_and_complete(*examine(network))
