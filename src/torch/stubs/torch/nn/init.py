import math
from typing import Any

from torch._stubs import check_rank, expect_argument, forget

_nonlinearities = ("linear", "sigmoid", "tanh", "relu", "leaky_relu", "selu")


def calculate_gain(nonlinearity: str, param: Any = None) -> float:
    is_known = nonlinearity in _nonlinearities or nonlinearity.startswith("conv")
    expect_argument("calculate_gain()", is_known, "knows no nonlinearity '{}'", nonlinearity)
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    return {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}.get(nonlinearity, 1)


def _calculate_fan_in_and_fan_out(tensor: Any) -> Any:
    check_rank("the initialization", tensor, 2, 64)
    window = math.prod(tensor.shape[2:])
    return tensor.size(1) * window, tensor.size(0) * window


def _fill(subject: str, tensor: Any, least_rank: int = 0) -> Any:
    check_rank(subject, tensor, least_rank, 64)
    return forget(tensor)


def uniform_(tensor: Any, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Any:
    expect_argument("uniform_()", a <= b, "needs the lower bound first, but gets {} and {}", a, b)
    return _fill("uniform_()", tensor)


def normal_(tensor: Any, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Any:
    return _fill("normal_()", tensor)


def trunc_normal_(
    tensor: Any, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0, generator: Any = None
) -> Any:
    return _fill("trunc_normal_()", tensor)


def constant_(tensor: Any, val: float) -> Any:
    return _fill("constant_()", tensor)


def ones_(tensor: Any) -> Any:
    return _fill("ones_()", tensor)


def zeros_(tensor: Any) -> Any:
    return _fill("zeros_()", tensor)


def eye_(tensor: Any) -> Any:
    return _fill("eye_()", tensor, 2)


def dirac_(tensor: Any, groups: int = 1) -> Any:
    return _fill("dirac_()", tensor, 3)


def orthogonal_(tensor: Any, gain: float = 1, generator: Any = None) -> Any:
    return _fill("orthogonal_()", tensor, 2)


def xavier_uniform_(tensor: Any, gain: float = 1.0, generator: Any = None) -> Any:
    return _fill("Xavier initialization", tensor, 2)


def kaiming_uniform_(
    tensor: Any, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu", generator: Any = None
) -> Any:
    subject = "Kaiming initialization"
    expect_argument(subject, mode.lower() in ("fan_in", "fan_out"), "takes 'fan_in' or 'fan_out', not '{}'", mode)
    calculate_gain(nonlinearity)
    return _fill(subject, tensor, 2)


xavier_normal_ = xavier_uniform_
kaiming_normal_ = kaiming_uniform_
_no_grad_trunc_normal_ = trunc_normal_
