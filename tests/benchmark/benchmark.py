"""Measure `check` beside tree-sitter's parse alone, ruff and RETURNN, and the language server's latency."""

import argparse
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from measuring import BUILD, CHECK, HERE, PROGRAM, Editor, least, measure

PARSE = [BUILD / "tests/parse-only"]
RUFF = [BUILD / "venv/bin/ruff", "check", "--isolated", "--no-cache", "--extension", "config:python"]


def configs_in(folder):
    listing = subprocess.run([*CHECK, "--output-format=json", folder], capture_output=True, check=False).stdout
    return [Path(file["file"]).resolve() for file in json.loads(listing)["files"]]


def medians(costs):
    """Of the wall time and of the CPU time."""
    return [median(column) for column in zip(*(cost[:2] for cost in costs), strict=True)]


def single_files(files):
    print("One config as a whole process, medians:")
    for name, command in {"check": CHECK, "parse alone": PARSE, "ruff check": RUFF}.items():
        wall, cpu = medians(measure(*command, file, runs=3) for file in files)
        print(f"  {name:18}{wall * 1000:7.1f} ms wall{cpu * 1000:7.1f} ms CPU")


def against_returnn(files, count):
    pairs, sample = [], files[:: max(len(files) // count, 1)][:count]
    for file in sample:
        with tempfile.TemporaryDirectory() as scratch:
            real = measure(BUILD / "returnn-venv/bin/python", HERE / "build_graph.py", file, runs=1, cwd=scratch)
        if real.status == 0:
            pairs.append((real, measure(*CHECK, file)))
    print(f"RETURNN built {len(pairs)} of {len(sample)} evenly spaced configs.")
    if pairs:
        for name, costs in zip(("RETURNN", "check"), zip(*pairs, strict=True), strict=True):
            print("  {:18}{:7.3f} s wall{:8.3f} s CPU".format(name, *medians(costs)))
        ratios = medians((real.wall / ours.wall, real.cpu / ours.cpu) for real, ours in pairs)
        print("  median ratio: {:.0f} in wall time, {:.0f} in CPU time".format(*ratios))


def together(title, files):
    print(f"{title}, {sum(file.stat().st_size for file in files) / 1e6:.2f} MB:")
    commands = {"parse alone": PARSE, "check, 1 thread": [*CHECK, "-j1"], "ruff check": RUFF}
    if len(files) > 1:
        commands["check, cached"] = [PROGRAM, "check", "--no-settings"]
        commands["check, 2 threads"] = [*CHECK, "-j2"]
    # In turns, so that all see the same moods of the machine.
    rounds = [[measure(*command, *files, runs=1) for command in commands.values()] for _ in range(5)]
    costs = dict(zip(commands, map(least, zip(*rounds, strict=True)), strict=True))
    for name, cost in costs.items():
        ratio = cost.cpu / costs["parse alone"].cpu
        print(f"  {name:18}{cost.wall:7.3f} s wall{cost.cpu:8.3f} s CPU = {ratio:4.1f} x parse{cost.megabytes:6.0f} MB")


def many_files(files, count):
    with tempfile.TemporaryDirectory() as folder:
        for number, file in zip(range(count), itertools.cycle(files)):
            shutil.copy(file, f"{folder}/{number}{file.suffix}")
        cost = measure(*CHECK, folder, runs=1)
    print(f"{count} copies in one folder: {cost.wall:.1f} s wall, {cost.cpu:.1f} s CPU, {cost.megabytes:.0f} MB")


def thousand_lines():
    lines = ["#!rnn.py", "use_tensorflow = True", "extern_data = {'data': {'dim': 64}}", "network = {"]
    kinds = [
        "'class': 'conv',\n  'filter_size': (3,), 'padding': 'same', 'n_out': 64",
        "'class': 'layer_norm',\n  'epsilon': 1e-6",
        "'class': 'self_attention',\n  'num_heads': 4, 'total_key_dim': 64, 'n_out': 64",
        "'class': 'linear',\n  'activation': 'relu', 'n_out': 64",
    ]
    names = ["data", *(f"layer{number}" for number in range(248)), "output"]
    for (source, name), kind in zip(itertools.pairwise(names), itertools.cycle(kinds)):
        lines.append(f"'{name}': {{\n  {kind},\n  'from': '{source}'}},")
    return "\n".join(lines) + "}\n"


GROWING = """\
#!rnn.py
from returnn.tf.util.data import FeatureDim, SpatialDim, batch_dim
use_tensorflow = True
width = FeatureDim("width", 16)
extern_data = {{"data": {{"dim_tags": [batch_dim, SpatialDim("time"), width]}}}}
num_epochs = {epochs}

def get_network(epoch, **_):
    net, previous = {{"first": {{"class": "linear", "from": "data", "n_out": 8}}}}, "first"
    for number in range({layers}):
        net[f"layer{{number}}"] = {{"class": "linear", "dropout": 0.5 / epoch, {options}}}
        previous = f"layer{{number}}"
    return {{**net, "output": {{"class": "copy", "from": previous}}}}
"""


def growth():
    """Twice the size should take twice the time at most, and more epochs no more memory."""
    shapes = {
        "dim math on one operand": lambda n: (
            50 * n,
            100,
            '"from": previous, "out_dim": width + FeatureDim("more", 2)',
        ),
        "layers that read the input": lambda n: (1, 1000 * n, '"from": ["data", previous], "n_out": 8'),
        "epochs of one network": lambda n: (150 * n, 2000, '"from": previous, "n_out": 16'),
    }
    print("Growth, at one, two and four times the size:")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "growing.config")
        for name, shape in shapes.items():
            row = ""
            for epochs, layers, options in map(shape, (1, 2, 4)):
                file.write_text(GROWING.format(epochs=epochs, layers=layers, options=options))
                cost = measure(*CHECK, file, runs=3)
                row += f"{cost.cpu:7.2f} s CPU{cost.megabytes:5.0f} MB" + (" (fails)" if cost.status else "")
            print(f"  {name:28}{row}")


PROGRAMS = {
    "method calls": """
class Counter:
    def step(self, by):
        return by
counter = Counter()
def work():
    for number in range(100_000):
        counter.step(number); counter.step(by=number); counter.step(number); counter.step(number)
""",
    "attributes": """
class Base:
    scale = 2
    @property
    def double(self):
        return self.size * self.scale
class Box(Base):
    def __init__(self):
        self.size = 1
box = Box()
def work():
    for _ in range(100_000):
        box.size = box.double - box.size; box.other = box.scale + box.size
""",
}


def interpreter():
    print(f"The interpreter beside CPython {sys.version.split()[0]}, without the start of either:")
    with tempfile.TemporaryDirectory() as folder:
        idle, busy = Path(folder, "idle.config"), Path(folder, "busy.config")
        for name, code in PROGRAMS.items():
            idle.write_text(f"#!rnn.py{code}")
            busy.write_text(f"#!rnn.py{code}" + "work()\n" * 10)
            ours, theirs = (measure(*run, busy).cpu - measure(*run, idle).cpu for run in (CHECK, [sys.executable]))
            print(f"  {name:18}{ours:7.2f} s CPU, CPython{theirs:6.2f} s = {ours / theirs:.1f} x")


def editing(title, path, text, right, wrong, edits):
    """Each edit makes or mends a slip."""
    document, before = {"uri": path.as_uri()}, text[: text.index(right)]
    start = {"line": before.count("\n"), "character": len(before.rpartition("\n")[2])}
    with subprocess.Popen([PROGRAM, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor, times, cpu, memory = Editor(server), [], [], {}
        editor.ask("initialize", {"capabilities": {}}, id=1)
        editor.ask("textDocument/didOpen", {"textDocument": {**document, "version": 0, "text": text}})
        for version in range(1, edits + 1):
            old, new = (right, wrong) if version % 2 else (wrong, right)
            change = {"range": {"start": start, "end": {**start, "character": start["character"] + len(old)}}}
            params = {"textDocument": {**document, "version": version}, "contentChanges": [{**change, "text": new}]}
            spent, began = editor.cpu(), time.perf_counter()
            found = editor.ask("textDocument/didChange", params)["params"]["diagnostics"]
            times.append((time.perf_counter() - began) * 1000)
            cpu.append((editor.cpu() - spent) * 1000)
            assert any(each["severity"] == 1 for each in found) == (new == wrong), found
            memory[version] = editor.megabytes()
    wall, cpu = (f"{median(each):6.1f} /{quantiles(each, n=20)[-1]:6.1f} ms" for each in (times, cpu))
    print(f"  {title:34}{wall} wall{cpu} CPU, {memory[10]:.0f} MB after 10 edits, {memory[edits]:.0f} after {edits}")


def overtaking(rounds=20):
    """The first of two edits starts an analysis that would take about a second."""
    document, times = {"uri": "file:///benchmark.config"}, []
    endless = "#!rnn.py\n" + "while True: pass\n" * 10
    with subprocess.Popen([PROGRAM, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server)
        editor.ask("initialize", {"capabilities": {}}, id=1)
        editor.ask("textDocument/didOpen", {"textDocument": {**document, "version": 0, "text": "#!rnn.py\n"}})
        for version in range(1, 2 * rounds, 2):
            older, newer = (
                {"textDocument": {**document, "version": number}, "contentChanges": [{"text": text}]}
                for number, text in ((version, endless), (version + 1, "#!rnn.py\n"))
            )
            editor.send("textDocument/didChange", older)
            time.sleep(0.02)
            began = time.perf_counter()
            assert editor.ask("textDocument/didChange", newer)["params"]["version"] == version + 1
            times.append((time.perf_counter() - began) * 1000)
    print(f"  {'an edit during a long analysis':34}{median(times):6.1f} ms median{max(times):7.1f} ms at most")


def language_server():
    print("The language server, from an edit to its diagnostics, median / 95th percentile:")
    text = thousand_lines()
    title = f"a config of {len(text.splitlines())} lines"
    editing(title, Path("/benchmark.config"), text, "'layer120'},", "'Layer120'},", edits=1000)
    for config in ("ctc_returnn.config", "ctc_mini.config"):
        with tempfile.TemporaryDirectory() as folder:
            module = Path(shutil.copy(HERE.parents[1] / "samples/recipe/ctc_model.py", folder))
            shutil.copy(HERE.parents[1] / "samples/valid" / config, folder)
            Path(folder, "returnn-lint.toml").write_text(f'configs = ["{config}"]')
            slip = "Linear(width, labels", "Linear(width + 1, labels"
            editing(f"the model of {config}", module, module.read_text(), *slip, edits=100)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(shutil.copy(HERE.parents[1] / "samples/valid/ctc_frontend.config", folder))
        Path(folder, "returnn-lint.toml").write_text(f'python-path = ["{max((BUILD / "returnn").iterdir())}"]')
        slip = "Linear(self.encoder.out_dim,", "Linear(feature_dim,"
        editing(f"the model in {config.name}", config, config.read_text(), *slip, edits=100)
    overtaking()


def main():
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument("folder", nargs="?", default="samples", help="the configs to measure (default: samples)")
    parser.add_argument("--largest", metavar="FOLDER", help="also measure the largest config in this folder")
    parser.add_argument("--copies", type=int, metavar="N", help="also measure the memory for N copies of the configs")
    parser.add_argument("--returnn", type=int, metavar="N", help="also time real RETURNN, which EXECUTES N configs")
    args = parser.parse_args()
    files = configs_in(args.folder)
    if not files:
        parser.error(f"there is no config in {args.folder}")
    single_files(files)
    together(f"All {len(files)} configs", files)
    if args.largest:
        largest = max(configs_in(args.largest), key=lambda file: file.stat().st_size)
        together(largest.name, [largest])
    interpreter()
    language_server()
    growth()
    if args.copies:
        many_files(files, args.copies)
    if args.returnn:
        against_returnn(files, args.returnn)


if __name__ == "__main__":
    main()
