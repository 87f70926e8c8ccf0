"""Two trainings, of which the gate stops one. docs/sisyphus.md says how to run them."""

import os

from i6_core.returnn.config import ReturnnConfig
from i6_core.returnn.training import ReturnnTrainingJob
from sisyphus import Job, Task, tk


class CountLabelsJob(Job):
    def __init__(self):
        self.out_count = self.output_var("count")

    def tasks(self):
        yield Task("run", mini_task=True)

    def run(self):
        self.out_count.set(10)


def encoder(width_option):
    layers, source = {}, "data"
    for index in range(3):
        layers[f"layer_{index}"] = {"class": "linear", "from": source, "activation": "relu", width_option: 16}
        source = f"layer_{index}"
    return {**layers, "encoder": {"class": "copy", "from": source}}


def training(alias, width_option):
    labels = CountLabelsJob().out_count
    dataset = {"class": "DummyDataset", "input_dim": 9, "output_dim": labels, "num_seqs": 8}
    config = {
        "use_tensorflow": True,
        "extern_data": {"data": {"dim": 9}, "classes": {"dim": labels, "sparse": True}},
        "network": {
            **encoder(width_option),
            "output": {"class": "softmax", "from": "encoder", "loss": "ce", "target": "classes", "n_out": labels},
        },
        "train": dataset,
        "dev": dict(dataset),
        "batch_size": 100,
        "learning_rate": 0.01,
    }
    job = ReturnnTrainingJob(
        ReturnnConfig(config, black_formatting=False),
        device="cpu",
        cpu_rqmt=1,
        mem_rqmt=2,
        returnn_python_exe=tk.Path(os.environ["RETURNN_PYTHON"]),
        returnn_root=tk.Path(os.environ["RETURNN_ROOT"]),
    )
    job.add_alias(alias)
    tk.register_output(f"{alias}.learning_rates", job.out_learning_rates)
    return job


def main():
    training("sound", "n_out")
    training("broken", "nout")
