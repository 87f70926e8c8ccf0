"""Verdicts, shapes, parameter counts, witnesses and exports, on the samples and the examples of the rules' pages."""

import json
from pathlib import Path

import pytest
import real_returnn
from examples import Example, examples_in
from support import ROOT, lint, report, write

# Errors that RETURNN raises only later than the set-up of a network, or in another of its programs.
BEYOND_SET_UP = {}


def all_examples():
    for path in sorted(ROOT.glob("samples/*/*.config")):
        beside = {str(file.relative_to(path.parent)): file.read_text() for file in path.parent.rglob("*.py")}
        example = Example(path.parent.name, path.name, path.read_text(), files=beside)
        yield pytest.param(example, id=f"{path.parent.name}/{path.stem}")
        if '"choice"' in example.code:
            searching = Example(example.title, example.name, example.code, ["--task", "search"], beside)
            yield pytest.param(searching, id=f"{path.parent.name}/{path.stem}/search")
    for page in sorted(ROOT.glob("rules/*/*.md")):
        for example in examples_in(page):
            if example.title in ("Bad", "Good"):
                yield pytest.param(example, id=f"{page.stem}/{example.title}")


def for_returnn(flags):
    """The same request in RETURNN's terms."""
    request = {"arguments": [], "epochs": "all"}
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        if flag == "--epoch":
            request["epochs"] = [int(value)]
        elif flag in ("--task", "--set"):
            request["arguments"] += ("++" + (f"task={value}" if flag == "--task" else value)).split("=", 1)
        else:
            pytest.skip(f"RETURNN's engine has nothing like {flag}")
    return request


def assert_same_shapes(path, flags, real):
    """What the linter does not know is not wrong, but in a config that it calls fully checked it must know all."""
    shapes = json.loads(lint("shapes", path, "--output-format", "json", *flags, status=None).stdout)
    for name, (dims, dtype, sparse) in real.layers.items():
        assert name in shapes["layers"] or "/" in name or name.startswith("extra"), f"{name} is missing"
        ours = shapes["layers"].get(name)
        if ours and ours["checked"] and ours["dims"] is not None and None not in ours["dims"]:
            sizes = ["B" if dim["kind"] == "batch" else dim["size"] for dim in ours["dims"]]
            assert (name, sizes, ours["dtype"], ours["sparse"]) == (name, dims, dtype, sparse)
    assert shapes["parameters"] in (None, real.parameters)
    return shapes


@pytest.mark.parametrize("example", all_examples())
def test_example(example):
    for name, text in example.files.items():
        write(name, text)
    path = write(example.name, example.code)
    result = report(path, *example.flags)
    errors = {finding["rule"] for finding in result["findings"] if finding["severity"] == "error"}
    if any(file["model_is_code"] for file in result["files"]) or "torch" in example.code:
        pytest.skip("this test sets up only net dicts")
    if errors & BEYOND_SET_UP.keys():
        pytest.skip(BEYOND_SET_UP[min(errors & BEYOND_SET_UP.keys())])
    witnesses = [finding["witness"] for finding in result["findings"] if "witness" in finding]

    real = real_returnn.ask(path, **for_returnn(example.flags), batches=witnesses)
    if not errors and not result["files"][0]["layers"] and real.error:
        pytest.skip("a fragment without a network")
    assert bool(errors) == bool(real.error), f"the linter says {errors}, and RETURNN says: {real.error}"
    if real.error:
        return
    assert [witness for witness, run in zip(witnesses, real.runs, strict=True) if not isinstance(run, str)] == []
    shapes = assert_same_shapes(path, example.flags, real)
    if example.title == "valid":
        assert shapes["parameters"] == real.parameters
        assert all(layer["checked"] for layer in shapes["layers"].values())


@pytest.mark.parametrize("epoch", [1, 3])
@pytest.mark.parametrize("sample", sorted(ROOT.glob("samples/valid/*.config")), ids=lambda path: path.stem)
def test_export_builds_to_the_same_shapes(sample, epoch):
    text = sample.read_text()
    if "get_model" in text or (epoch > 1 and "get_network" not in text and "pretrain" not in text):
        pytest.skip("there is no other net dict to export")
    lint("export", sample, "--epoch", epoch, "--output-file", "exported.config")
    original = real_returnn.ask(sample, epochs=[epoch])
    exported = real_returnn.ask(Path("exported.config").absolute())
    assert not original.error
    assert exported == original
