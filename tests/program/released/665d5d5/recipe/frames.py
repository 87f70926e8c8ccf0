from torch import nn


class Frames(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.hidden = nn.Conv1d(features, 8, 3, stride=2, padding=1)

    def forward(self, x):
        x = nn.functional.dropout(x, 0.2)  # returnn-lint: ignore[dropout-in-eval]
        x = nn.functional.dropout(x, 0.1)
        return self.hidden(x.transpose(1, 2))


def train_step(*, model, data, run_ctx, **_):
    run_ctx.mark_as_loss(model(data["data"]).sum(), "sum")
