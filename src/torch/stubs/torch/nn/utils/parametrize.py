from typing import Any

from _native import is_unknown
from torch._stubs import expect_argument, expect_shape
from torch.autograd.grad_mode import _Context
from torch.nn._containers import ModuleDict, ModuleList
from torch.nn.parameter import Parameter

import torch


class cached(_Context):
    pass


class ParametrizationList(ModuleList):
    def __init__(self, modules: Any, original: Any, unsafe: bool = False) -> None:
        super().__init__(modules)
        stored = original
        with torch.no_grad():
            for module in reversed(list(self)):
                stored = module.right_inverse(stored) if hasattr(module, "right_inverse") else stored
        self.is_tensor = is_unknown(stored) or isinstance(stored, torch.Tensor)
        parts = {"original": stored} if self.is_tensor else {f"original{at}": each for at, each in enumerate(stored)}
        self._originals = list(parts)
        for name, part in parts.items():
            if isinstance(original, Parameter):
                self.register_parameter(name, part if part is original else Parameter(part, original.requires_grad))
            else:
                self.register_buffer(name, part)
        if not unsafe:
            expect_shape("the parametrization", self(), original.shape, "a result", "ValueError")

    def forward(self) -> Any:
        values = [getattr(self, name) for name in self._originals]
        for module in self:
            values = [module(*values)]
        return values[0]


def is_parametrized(module: Any, tensor_name: Any = None) -> bool:
    names = module._modules.get("parametrizations", ())
    return len(names) > 0 if tensor_name is None else tensor_name in names


def type_before_parametrizations(module: Any) -> Any:
    return type(module).__bases__[0] if is_parametrized(module) else type(module)


def register_parametrization(module: Any, tensor_name: str, parametrization: Any, *, unsafe: bool = False) -> Any:
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        module.parametrizations[tensor_name].append(parametrization)
        return module
    exists = tensor_name in module._parameters or tensor_name in module._buffers
    expect_argument("register_parametrization()", exists, "finds no parameter or buffer '{}'", tensor_name)
    steps = ParametrizationList([parametrization], getattr(module, tensor_name), unsafe)
    delattr(module, tensor_name)
    if not is_parametrized(module):
        module.__class__ = type("Parametrized" + type(module).__name__, (type(module),), {"__module__": __name__})
        module.parametrizations = ModuleDict()
    module.parametrizations[tensor_name] = steps
    computed = property(lambda self: self.parametrizations[tensor_name](), lambda self, value: None)
    setattr(type(module), tensor_name, computed)
    return module


def remove_parametrizations(module: Any, tensor_name: str, leave_parametrized: bool = True) -> Any:
    message = "finds no parametrization of '{}'"
    expect_argument("remove_parametrizations()", is_parametrized(module, tensor_name), message, tensor_name)
    steps = module.parametrizations.pop(tensor_name)
    tensor = steps() if leave_parametrized else steps.original
    delattr(type(module), tensor_name)
    if steps._parameters:
        module.register_parameter(tensor_name, Parameter(tensor))
    else:
        module.register_buffer(tensor_name, tensor)
    if not is_parametrized(module):
        del module.parametrizations
        module.__class__ = type(module).__bases__[0]
    return module
