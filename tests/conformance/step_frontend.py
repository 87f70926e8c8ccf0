"""Has the `returnn` on the path run the step of each config on one batch, and prints as JSON where each fails.

Usage: step_frontend.py CONFIG...
"""

import json
import multiprocessing
import sys
import traceback

import returnn.frontend as rf
from returnn.config import Config, set_global_config
from returnn.tensor import Tensor, TensorDict, batch_dim
from returnn.util.basic import BehaviorVersion

import torch

LENGTHS = {"data": [127, 90, 101], "classes": [11, 7, 9]}


def templates(description):
    result = TensorDict()
    result.update(description, auto_convert=True)
    return result


def batch(description):
    inputs = templates(description)
    batch_dim.dyn_size_ext = Tensor("batch", [], "int32", raw_tensor=torch.tensor(3, dtype=torch.int32))
    for key, tensor in inputs.data.items():
        lengths = torch.tensor(LENGTHS[key], dtype=torch.int32)
        tensor.dims[1].dyn_size_ext = Tensor("lengths", [batch_dim], "int32", raw_tensor=lengths)
        sizes = [3, max(LENGTHS[key]), *(dim.dimension for dim in tensor.dims[2:])]
        tensor.raw_tensor = torch.ones(sizes, dtype=getattr(torch, tensor.dtype))
    return inputs


def step(path):
    config = Config()
    set_global_config(config)
    config.load_file(path)
    options = config.typed_dict
    BehaviorVersion.set(options["behavior_version"])
    rf.select_backend_torch()
    model, inputs = options["get_model"](epoch=1, step=0), batch(options["extern_data"])
    if options.get("task") == "forward":
        rf.init_forward_step_run_ctx(expected_outputs=templates(options["model_outputs"]), step=0)
        options["forward_step"](model=model, extern_data=inputs)
        return
    for is_training in (True, False):
        rf.init_train_step_run_ctx(train_flag=is_training, step=0)
        options["train_step"](model=model, extern_data=inputs)
        rf.get_run_ctx().total_loss()


def failure(path):
    try:
        step(path)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        return {"line": lines[-1] if lines else None, "message": repr(error)}
    return None


if __name__ == "__main__":
    # A fork for each, since RETURNN keeps global state and PyTorch is slow to import.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        print(json.dumps(pool.map(failure, sys.argv[1:], chunksize=1)))
