"""Sets up configs with RETURNN's own engine. Each gets a process of its own, as RETURNN keeps global state."""

import contextlib
import multiprocessing
import os
from dataclasses import dataclass, field

# The kernels of oneDNN crash on tensors without frames.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", CUDA_VISIBLE_DEVICES="")

import numpy
import returnn.__main__ as rnn
import returnn.tf.layers.rec  # noqa: F401 (slow to import, so the children inherit it)
import tensorflow as tf
from returnn.tf.engine import Engine
from returnn.util.basic import BackendEngine


@dataclass
class Outcome:
    error: str = ""
    layers: dict = field(default_factory=dict)  # Dims, dtype and classes by name, in the last epoch asked for.
    parameters: int = 0
    runs: list = field(default_factory=list)  # For each batch: the shapes by layer, or the error as a string.


def load(path, arguments=()):
    rnn.init_config(str(path), list(arguments), extra_updates={"device": "cpu", "log": None})
    rnn.config.set("log", [])
    rnn.init_log()
    BackendEngine.select_engine(config=rnn.config)
    tf.compat.v1.disable_eager_execution()
    tf.compat.v1.disable_v2_tensorshape()
    tf.compat.v1.disable_control_flow_v2()
    return rnn.config


def open_datasets(config):
    """As far as that goes without the data."""
    for name in ("train", "dev", "eval"):
        if config.typed_value(name):
            try:
                rnn.load_data(config, 0, name)
            except (OSError, ImportError):
                pass
            except AssertionError as error:
                if "exist" not in str(error) and "not found" not in str(error):
                    raise


def start_engine(config):
    # No checkpoint exists here, and none is to be written.
    for name in ("load", "load_epoch", "import_model_train_epoch1", "preload_from_files", "learning_rate_file"):
        config.typed_dict.pop(name, None)
    config.typed_dict.update(model="model", allow_random_model_init=True)
    engine = Engine(config)
    if config.value("task", "train") == "train":
        open_datasets(config)
        engine.init_train_from_config(config)
    else:
        engine.init_network_from_config(config)
    return engine


def enter_epoch(engine, epoch):
    net_dict = engine.get_net_dict_for_epoch(epoch=epoch)
    engine.epoch = epoch
    engine._maybe_update_config(net_desc=net_dict, epoch=epoch)
    if net_dict != engine.network.layers_desc:
        engine._init_network(net_desc=net_dict, epoch=epoch)
    if engine.network.eval_flag and not engine.network.search_flag:
        engine.network.maybe_construct_objective()


def outputs_of(network):
    """A layer in a loop has its shape of one step."""
    outputs = {}
    for name, layer in network.layers.items():
        outputs[name] = layer.output
        for inner, template in getattr(getattr(layer, "cell", None), "layer_data_templates", {}).items():
            outputs[f"{name}/{inner}"] = template.output
    return {name: output for name, output in outputs.items() if ":" not in name and name.split("/")[-1] != "data"}


def describe(tensor):
    dims = ["B" if dim.is_batch_dim() else dim.dimension for dim in tensor.dims]
    return dims, tensor.dtype, tensor.sparse and (tensor.dim or True)


def run_batch(engine, lengths, sequences=2, others=5):
    network, feed = engine.network, {}
    for key, data in network.extern_data.data.items():
        length = lengths.get(key, others)
        for dim in data.dims:
            if dim.dimension is None and not dim.is_batch_dim():
                feed.setdefault(dim.dyn_size, numpy.full(sequences, length))
        shape = [sequences if dim.is_batch_dim() else dim.dimension or feed[dim.dyn_size][0] for dim in data.dims]
        feed[data.placeholder] = (numpy.arange(numpy.prod(shape)).reshape(shape) % 2).astype(data.dtype)
    if isinstance(network.train_flag, tf.Tensor):
        feed[network.train_flag] = True
    batch_dim = network.extern_data.get_batch_info().dim
    if isinstance(batch_dim, tf.Tensor) and batch_dim.op.type == "Placeholder":
        feed[batch_dim] = sequences
    fetches = {name: layer.output.placeholder for name, layer in network.layers.items() if "/" not in name}
    fetches[":loss"] = network.get_total_loss() if network.eval_flag and not network.search_flag else None
    try:
        values = engine.tf_session.run({k: v for k, v in fetches.items() if isinstance(v, tf.Tensor)}, feed)
    except tf.errors.OpError as error:
        return error.message[-300:]
    return {name: list(numpy.shape(value)) for name, value in values.items()}


def examine(path, arguments, epochs, batches):
    config = load(path, arguments)
    engine = start_engine(config)
    staged = engine.pretrain or engine.custom_get_net_dict
    after_pretraining = engine.pretrain.get_train_num_epochs() + 1 if engine.pretrain else 1
    if epochs == "all":
        epochs = [*range(1, config.int("num_epochs", 1) + 1 if staged and engine.updater else 1), after_pretraining]
    for epoch in epochs:
        enter_epoch(engine, epoch)
    if engine.updater and engine.network.losses_dict:  # An example need not have a loss.
        engine.updater.get_optim_op()
    network = engine.network
    return Outcome(
        layers={name: describe(output) for name, output in outputs_of(network).items()},
        parameters=sum(param.shape.num_elements() for param in network.get_params_list()),
        runs=[run_batch(engine, lengths) for lengths in batches],
    )


def answer(pipe, *question):
    try:
        pipe.send(examine(*question))
    except BaseException as error:
        pipe.send(Outcome(error=f"{type(error).__name__}: {error}"[:600]))


def ask(path, arguments=(), epochs="all", batches=()):
    """With all epochs, the shapes are those of the epoch that `shapes` shows by default."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=answer, args=(sender, path, arguments, epochs, batches))
    child.start()
    sender.close()
    outcome = Outcome(error="the process died")
    with contextlib.suppress(EOFError):
        outcome = receiver.recv()
    child.join()
    return outcome
