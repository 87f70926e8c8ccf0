"""A PyTorch config gets an error exactly if RETURNN cannot train it."""

import multiprocessing
from unittest import mock

import pytest
from examples import Example, examples_in
from support import ROOT, report, write

pytest.importorskip("torch")
# Imported once, for all the forks.
pytest.importorskip("torch._dynamo")
engine = pytest.importorskip("returnn.torch.engine")
rnn = pytest.importorskip("returnn.__main__")

EXAMPLES = [
    *(Example(path.stem, path.name, path.read_text()) for path in sorted(ROOT.glob("samples/*/torch_*.config"))),
    *examples_in(ROOT / "tests/cases/config-torch.md"),
]


def train(path):
    """Without RETURNN's helper processes, each of which would import PyTorch again."""
    with mock.patch.object(engine.multi_proc_manager_with_watchdog, "create_manager", return_value=multiprocessing):
        rnn.init(config_filename=str(path), config_updates={"torch_dataloader_opts": {"num_workers": 0}})
        rnn.execute_main_task()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_training(example):
    for name, text in example.files.items():
        write(name, text)
    path = write(example.name, example.code)
    errors = [finding["message"] for finding in report(path)["findings"] if finding["severity"] == "error"]
    real = multiprocessing.get_context("fork").Process(target=train, args=[path])
    real.start()
    real.join()
    print("the linter says:", errors)
    assert bool(errors) == (real.exitcode != 0)
