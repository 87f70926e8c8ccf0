"""Writes the model of make_files.py as `torch20.pt`. It needs PyTorch 2.0."""

from pathlib import Path

import torch

assert torch.__version__.startswith("2.0.")
parts = {"encoder": torch.nn.Linear(9, 4), "norm": torch.nn.BatchNorm1d(4), "head": torch.nn.Linear(4, 2)}
checkpoint = {"model": torch.nn.ModuleDict(parts).state_dict(), "epoch": 7, "step": 1234}
torch.save(checkpoint, Path(__file__).with_name("torch20.pt"))
