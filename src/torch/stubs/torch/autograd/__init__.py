from typing import Any

from torch.autograd.grad_mode import _Context


class detect_anomaly(_Context):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass


set_detect_anomaly = detect_anomaly


def Variable(data: Any, requires_grad: bool = False) -> Any:
    return data.detach().requires_grad_(requires_grad)
