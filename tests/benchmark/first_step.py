"""Has the engine on the path run the first step of a real training, whose files are absent, on a short batch.

Usage: first_step.py CONFIG LENGTHS, as for tests/conformance/train_one_batch.py.
"""

import multiprocessing
import os
import sys
from pathlib import Path

from returnn.config import Config
from returnn.torch.updater import Updater

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance"))
import train_one_batch

LEFT_OUT = "load import_model_train_epoch1 preload_from_files eval_datasets torch_distributed torch_amp grad_scaler "
LEFT_OUT += "torch_batching startup_callback use_horovod accum_grad_multiple_step"
load_file = Config.load_file


def load_without_files(config, path):
    load_file(config, path)
    for name in LEFT_OUT.split():
        config.typed_dict.pop(name, None)
    for declared in config.typed_dict.get("extern_data", {}).values():
        if "vocab" in declared:
            size = declared["sparse_dim"].dimension if "sparse_dim" in declared else declared["dim"]
            labels = [str(label) for label in range(size)]
            declared["vocab"] = dict(vocab_file=None, labels=labels, unknown_label=None, bos_label=1, eos_label=0)


def step_and_leave(updater, *args, step=Updater.step, **kwargs):
    step(updater, *args, **kwargs)
    for child in multiprocessing.active_children():
        child.kill()
    os._exit(0)


Config.load_file = load_without_files
Updater.step = step_and_leave
train_one_batch.main(*sys.argv[1:])
sys.exit("the optimizer has made no step")
