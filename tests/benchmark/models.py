"""Measure `check` on PyTorch models, beside a fresh Python that builds each model and trains it on one batch."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from measuring import CHECK, HERE, PROGRAM, Editor, least, measure

DEEP = """\
#!rnn.py
import returnn.frontend as rf
from returnn.frontend.encoder.conformer import ConformerEncoder
from returnn.tensor import Dim, batch_dim
backend, behavior_version, optimizer = "torch", 21, {{"class": "adamw"}}
time, features = Dim(None, name="time"), Dim(80, name="features")
extern_data = {{"data": {{"dims": [batch_dim, time, features], "dtype": "float32"}}}}

def get_model(**_):
    return ConformerEncoder(features, Dim(256, name="model"), input_layer=None, num_layers={blocks}, num_heads=4)

def train_step(*, model, extern_data, **_):
    model(extern_data["data"], in_spatial_dim=time)[0].mark_as_loss("loss")
"""
DEEP_PLAIN = """\
#!rnn.py
import returnn.frontend as rf
from torchaudio.models import Conformer
backend, behavior_version, optimizer = "torch", 21, {{"class": "adamw"}}
extern_data = {{"data": {{"dim": 80}}}}

def get_model(**_):
    return Conformer(80, 4, 320, {blocks}, 31)

def train_step(*, model, extern_data, **_):
    data = extern_data["data"]
    encoded, _ = model(data.raw_tensor, data.dims[1].dyn_size_ext.raw_tensor.to(data.raw_tensor.device))
    rf.get_run_ctx().mark_as_loss(encoded.sum(), "loss")
"""


def short_batch(config):
    """Two sequences: a second of samples, 100 frames, or 10 labels."""
    shown = subprocess.run([PROGRAM, "shapes", config, "--no-settings", "--output-format=json"], capture_output=True)
    lengths = {}
    for name, layer in json.loads(shown.stdout or "{}").get("layers", {}).items():
        if name.startswith("data:") and layer["dims"] and len(layer["dims"]) > 1:
            is_signal = len(layer["dims"]) == 2 or (layer["dims"][-1] or {}).get("size") == 1
            length = 10 if "int" in (layer["dtype"] or "") else 16_000 if is_signal else 100
            lengths[name.removeprefix("data:")] = [length, length]
    return lengths


def after_an_edit(config):
    """The trees of its modules are in the cache, and its result is not."""
    with tempfile.TemporaryDirectory() as cache:
        command = [PROGRAM, "check", "--no-settings", config, "--set"]
        env = {**os.environ, "XDG_CACHE_HOME": cache}
        return least([measure(*command, f"edit={run}", runs=1, env=env) for run in range(3)][1:])


def against_engine(configs, python):
    rows = []
    for config in configs:
        with tempfile.TemporaryDirectory() as scratch:
            real = measure(python, HERE / "first_step.py", config, json.dumps(short_batch(config)), runs=1, cwd=scratch)
        if real.status == 0:
            rows.append(
                (real.cpu, real.cpu / after_an_edit(config).cpu, real.cpu / measure(*CHECK, config, runs=2).cpu)
            )
    print(f"The engine trained {len(rows)} of {len(configs)} configs.")
    if rows:
        seconds, warm, cold = map(median, zip(*rows, strict=True))
        print(f"  medians: {seconds:.1f} s CPU; {warm:.0f} times a check after an edit, {cold:.0f} without cache")
        for name, column in zip(("seconds", "after an edit", "without cache"), zip(*rows, strict=True), strict=True):
            print(f"  {name}: from {min(column):.0f} to {max(column):.0f}")


def one_by_one(configs):
    for name, costs in {
        "after an edit": [after_an_edit(config) for config in configs],
        "without cache": [measure(*CHECK, config, runs=1) for config in configs],
    }.items():
        times, sizes = sorted(cost.cpu for cost in costs), sorted(cost.megabytes for cost in costs)
        print(f"{len(configs)} configs {name}: median {median(times):.3f} s CPU, at most {times[-1]:.2f} s")
        most = sizes[len(sizes) * 9 // 10]
        print(f"  memory: median {median(sizes):.0f} MB, nine in ten {most:.0f}, at most {sizes[-1]:.0f}")
    with tempfile.TemporaryDirectory() as cache:
        cached = measure(
            PROGRAM, "check", "--no-settings", *configs, runs=3, env={**os.environ, "XDG_CACHE_HOME": cache}
        )
    print(f"All, unchanged: {cached.cpu * 1000:.0f} ms CPU")


def in_editor(configs, edits=10):
    times = []
    for config in configs:
        document, text = {"uri": config.as_uri()}, config.read_text()
        with subprocess.Popen([PROGRAM, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            editor = Editor(server)
            editor.ask("initialize", {"capabilities": {}}, id=1)
            editor.ask("textDocument/didOpen", {"textDocument": {**document, "version": 0, "text": text}})
            for version in range(1, edits + 1):
                change = {"contentChanges": [{"text": f"{text}\nlog_verbosity = {version % 5}\n"}]}
                began = time.perf_counter()
                editor.ask("textDocument/didChange", {"textDocument": {**document, "version": version}, **change})
                times.append((time.perf_counter() - began) * 1000)
    print(f"In the editor: median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms")


def depth():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "deep.config")
        for name, text in {"torchaudio's Conformer": DEEP_PLAIN, "the frontend's Conformer": DEEP}.items():
            row = ""
            for blocks in (12, 120):
                file.write_text(text.format(blocks=blocks))
                cost = measure(*CHECK, file, runs=3)
                row += f"{blocks:6} blocks{cost.cpu:6.2f} s CPU{cost.megabytes:5.0f} MB" + " (fails)" * bool(
                    cost.status
                )
            print(f"{name:26}{row}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="PYTHONPATH must hold the engine and the models.")
    parser.add_argument("configs", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--engine", metavar="PYTHON", help="a Python with PyTorch, which EXECUTES configs")
    parser.add_argument("--sample", type=int, default=10, metavar="N", help="how many it executes (default: 10)")
    parser.add_argument("--depth", action="store_true", help="also measure Conformers of 12 and 120 blocks")
    parser.add_argument("--editor", action="store_true", help="also measure edits in the language server")
    args = parser.parse_args()
    if args.configs:
        one_by_one(args.configs)
    if args.configs and args.engine:
        against_engine(args.configs[:: max(len(args.configs) // args.sample, 1)][: args.sample], args.engine)
    if args.editor:
        in_editor(args.configs)
    if args.depth:
        depth()


if __name__ == "__main__":
    main()
