# Weights that a hook computes before each call.
from typing import Any

from torch._stubs import depend_on, expect_argument
from torch.nn.parameter import Parameter
from torch.nn.utils.parametrizations import _norms


def _recompute(module: Any, name: str, sources: Any) -> None:
    def hook(module: Any, args: Any) -> None:
        setattr(module, name, depend_on(*[getattr(module, name + suffix) for suffix in (sources[0], *sources)]))

    hook(module, ())
    module.__dict__["_hook_for_" + name] = module.register_forward_pre_hook(hook)


def _restore(subject: str, module: Any, name: str, suffixes: Any) -> Any:
    handle = module.__dict__.pop("_hook_for_" + name, None)
    expect_argument(subject, handle is not None, "finds no such norm on '{}'", name)
    handle.remove()
    weight = getattr(module, name + suffixes[0])
    for suffix in ("", *suffixes):
        delattr(module, name + suffix)
    module.register_parameter(name, Parameter(weight))
    return module


def weight_norm(module: Any, name: str = "weight", dim: Any = 0) -> Any:
    weight = getattr(module, name)
    del module._parameters[name]
    module.register_parameter(name + "_g", Parameter(_norms(weight, dim)))
    module.register_parameter(name + "_v", Parameter(weight))
    _recompute(module, name, ("_v", "_g"))
    return module


def remove_weight_norm(module: Any, name: str = "weight") -> Any:
    return _restore("remove_weight_norm()", module, name, ("_v", "_g"))


def spectral_norm(
    module: Any, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: Any = None
) -> Any:
    weight = module._parameters.pop(name)
    rows = weight.size(int(getattr(module, "transposed", False)) if dim is None else dim)
    module.register_parameter(name + "_orig", weight)
    module.register_buffer(name + "_u", weight.new_empty(rows))
    module.register_buffer(name + "_v", weight.new_empty(weight.numel() // rows))
    _recompute(module, name, ("_orig",))
    return module


def remove_spectral_norm(module: Any, name: str = "weight") -> Any:
    return _restore("remove_spectral_norm()", module, name, ("_orig", "_u", "_v"))
