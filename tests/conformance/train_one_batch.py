"""Has the `returnn` on the path, RETURNN or MiniReturnn, train a PyTorch config on one batch.

Usage: train_one_batch.py CONFIG LENGTHS, where LENGTHS is JSON with a list of lengths for each input.
"""

import json
import multiprocessing
import sys
from importlib.util import find_spec
from unittest import mock

import numpy
from returnn.config import Config, set_global_config
from returnn.datasets.generating import StaticDataset
from returnn.log import log
from returnn.torch.engine import Engine

IS_MINI = find_spec("returnn.tensor") is None


def inputs_of_dataset(dataset):
    """For each key, the sizes after the time axis and the dtype."""
    if dataset["class"] == "MetaDataset":
        parts = dataset["datasets"]
        return {key: inputs_of_dataset(parts[name])[inner] for key, (name, inner) in dataset["data_map"].items()}
    audio = dataset.get("audio") or {}
    width = audio.get("num_feature_filters", 1 if audio.get("features") == "raw" else 40)
    return {"data": ([width], "float32"), "classes": ([], "int32")}


def declared_inputs(config):
    from returnn.tensor import TensorDict
    from returnn.util import basic

    basic.BehaviorVersion.set(config.int("behavior_version", None))
    basic.BackendEngine.select_engine(config=config)
    templates = TensorDict()
    templates.update(config.typed_value("extern_data"), auto_convert=True)
    return templates.data


def ones(length, sizes, dtype):
    """Without a length, it is one value for the sequence."""
    return numpy.ones([] if length is None else [length, *sizes], dtype)


def make_dataset(config, lengths):
    if IS_MINI:
        inputs = inputs_of_dataset(config.typed_value("train"))
        inputs = {key: inputs[key] for key in lengths}
    else:
        templates = declared_inputs(config)
        inputs = {key: (each.batch_shape[2:], each.dtype) for key, each in templates.items()}
        # The linter names one of the inputs that share a time axis.
        by_axis = {templates[key].dims[1]: each for key, each in lengths.items()}
        count = len(next(iter(lengths.values())))
        lengths = {key: by_axis[each.dims[1]] if each.ndim else [None] * count for key, each in templates.items()}
    sequences = [
        {key: ones(length, *inputs[key]) for key, length in zip(lengths, row, strict=True)}
        for row in zip(*lengths.values(), strict=True)
    ]
    output_dim = {key: (sizes[-1] if sizes else 2, 1 + len(sizes)) for key, (sizes, _) in inputs.items()}
    # The constructor refuses a value without axes, which the engine takes.
    with_axes = [{key: numpy.atleast_1d(each) for key, each in sequence.items()} for sequence in sequences]
    dataset = StaticDataset(with_axes, output_dim=output_dim, name="train")
    dataset.data = sequences
    return dataset


def main(path, lengths):
    config = Config()
    set_global_config(config)
    config.load_file(path)
    for name in ["dev", "max_seqs", "min_seq_length", "max_seq_length"]:
        config.typed_dict.pop(name, None)
    config.typed_dict.update(device="cpu", model="net/model", num_epochs=1, batch_size=10**9, num_workers_per_gpu=0)
    config.typed_dict.update(torch_dataloader_opts={"num_workers": 0})
    config.typed_dict.setdefault("optimizer", {"class": "adamw"})
    log.initialize(verbosity=[1])
    dataset = make_dataset(config, json.loads(lengths))
    if IS_MINI:
        engine = Engine(config=config)
        engine.init_train(train_data=dataset, dev_data=make_dataset(config, json.loads(lengths)))
    else:
        # Its helper process would import PyTorch again.
        mock.patch("returnn.util.multi_proc_manager_with_watchdog.create_manager", lambda: multiprocessing).start()
        engine = Engine(config=config)
        engine.init_train_from_config(train_data=dataset)
    engine.train()


if __name__ == "__main__":
    main(*sys.argv[1:])
