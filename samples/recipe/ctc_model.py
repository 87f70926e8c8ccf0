"""A small CTC model, with a training step for each engine."""

import torch
from torch import nn
from torch.nn import functional as F


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.SiLU(), nn.Linear(4 * width, width))

    def forward(self, x, is_padding):
        normed = self.norm(x)
        attended, _ = self.attention(normed, normed, normed, key_padding_mask=is_padding)
        x = x + attended
        return x + self.feed_forward(x)


class Model(nn.Module):
    def __init__(self, *, features, width, labels, kernel_size=3, **_):
        super().__init__()
        self.subsample = nn.Conv1d(features, width, kernel_size, stride=2, padding=1)
        self.blocks = nn.ModuleList(Block(width, heads=4) for _ in range(6))
        self.output = nn.Linear(width, labels + 1)
        self.blank = labels

    def forward(self, features, lengths):
        x = self.subsample(features.transpose(1, 2)).transpose(1, 2)
        lengths = (lengths + 1) // 2
        is_padding = torch.arange(x.shape[1], device=x.device) >= lengths.to(x.device)[:, None]
        for block in self.blocks:
            x = block(x, is_padding)
        return self.output(x).log_softmax(-1), lengths

    def loss(self, features, lengths, labels, label_counts):
        scores, lengths = self(features, lengths)
        return F.ctc_loss(scores.transpose(0, 1), labels, lengths, label_counts, blank=self.blank, reduction="sum")


def returnn_step(*, model, extern_data, **_):
    import returnn.frontend as rf

    data, classes = extern_data["data"], extern_data["classes"]
    loss = model.loss(data.raw_tensor, data.dims[1].dyn_size, classes.raw_tensor, classes.dims[1].dyn_size)
    rf.get_run_ctx().mark_as_loss(loss, "ctc")


def mini_step(*, model, data, run_ctx, **_):
    loss = model.loss(data["data"], data["data:size1"], data["classes"], data["classes:size1"])
    run_ctx.mark_as_loss(loss, "ctc", inv_norm_factor=data["classes:size1"].sum())
