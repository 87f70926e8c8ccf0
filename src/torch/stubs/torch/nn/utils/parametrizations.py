from typing import Any

from torch._stubs import depend_on
from torch.nn._module import Module
from torch.nn.utils.parametrize import register_parametrization


def _norms(weight: Any, dim: Any) -> Any:
    """One for each entry of the axis `dim`."""
    if dim is None or dim == -1:
        return weight.new_empty(())
    sizes = [1] * weight.dim()
    sizes[dim] = weight.size(dim)
    return weight.new_empty(sizes)


class _WeightNorm(Module):
    def __init__(self, dim: Any = 0) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, weight_g: Any, weight_v: Any) -> Any:
        return depend_on(weight_v, weight_g, weight_v)

    def right_inverse(self, weight: Any) -> Any:
        return _norms(weight, self.dim), weight


class _SameShape(Module):
    def forward(self, weight: Any) -> Any:
        return weight.clone()


def weight_norm(module: Any, name: str = "weight", dim: Any = 0) -> Any:
    return register_parametrization(module, name, _WeightNorm(dim), unsafe=True)


def spectral_norm(module: Any, name: str = "weight", *args: Any, **kwargs: Any) -> Any:
    return register_parametrization(module, name, _SameShape())


orthogonal = spectral_norm
