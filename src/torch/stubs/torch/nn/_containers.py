import operator
from collections import OrderedDict
from typing import Any

from _native import is_unknown
from torch._stubs import expect_argument
from torch.nn._module import Module
from torch.nn.parameter import Parameter

import torch


class _Modules(Module):
    """Modules in a row."""

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Any:
        return iter(self._modules.values())

    def _key(self, index: Any) -> Any:
        index = operator.index(index)
        count = len(self._modules)
        message = "has {} modules, so none at index {}"
        expect_argument(type(self).__name__, -count <= index < count, message, count, index, error="IndexError")
        return list(self._modules)[index]

    def __getitem__(self, index: Any) -> Any:
        if not is_unknown(index) and isinstance(index, slice):
            return self._part(list(self._modules.items())[index])
        return self._modules[self._key(index)]

    def __setitem__(self, index: Any, module: Any) -> None:
        self.add_module(self._key(index), module)

    def _renumber(self, modules: Any) -> None:
        self._modules.clear()
        self.extend(modules)

    def __delitem__(self, index: Any) -> None:
        modules = list(self._modules.values())
        del modules[index]
        self._renumber(modules)

    def insert(self, index: int, module: Any) -> Any:
        modules = list(self._modules.values())
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: Any) -> Any:
        module = self[key]
        del self[key]
        return module

    def append(self, module: Any) -> Any:
        self.add_module(str(len(self._modules)), module)
        return self

    def extend(self, modules: Any) -> Any:
        for module in modules:
            self.add_module(str(len(self._modules)), module)
        return self

    __iadd__ = extend


class Sequential(_Modules):
    def __init__(self, *args: Any) -> None:
        super().__init__()
        if len(args) == 1 and not is_unknown(args[0]) and isinstance(args[0], OrderedDict):
            for name, module in args[0].items():
                self.add_module(name, module)
        else:
            _Modules.extend(self, args)

    def _part(self, items: Any) -> Any:
        return self.__class__(OrderedDict(items))

    def __add__(self, other: Any) -> Any:
        return Sequential(*self, *other)

    def __mul__(self, other: int) -> Any:
        return Sequential(*list(self) * other)

    __rmul__ = __mul__

    def extend(self, sequential: Any) -> Any:
        return super().extend(sequential)

    def forward(self, input: Any) -> Any:
        for module in self:
            input = module(input)
        return input


class ModuleList(_Modules):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def _part(self, items: Any) -> Any:
        return self.__class__([module for _, module in items])

    def __add__(self, other: Any) -> Any:
        return ModuleList([*self, *other])


class _Named(Module):
    """Parts by name. `_entries()` gives them as a dict."""

    def __getitem__(self, key: str) -> Any:
        return self._entries()[key]

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __len__(self) -> int:
        return len(self._entries())

    def __iter__(self) -> Any:
        return iter(self._entries())

    def __contains__(self, key: str) -> bool:
        return key in self._entries()

    def keys(self) -> Any:
        return self._entries().keys()

    def values(self) -> Any:
        return self._entries().values()

    def items(self) -> Any:
        return self._entries().items()

    def clear(self) -> None:
        self._entries().clear()

    def pop(self, key: str) -> Any:
        return self._entries().pop(key)

    def _add_all(self, parts: Any) -> None:
        for key, part in parts.items() if hasattr(parts, "items") else parts:
            self[key] = part


class ModuleDict(_Named):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    def _entries(self) -> Any:
        return self._modules

    def __setitem__(self, key: str, module: Any) -> None:
        self.add_module(key, module)

    def update(self, modules: Any) -> None:
        self._add_all(modules)


def _as_parameter(value: Any) -> Any:
    return Parameter(value) if type(value) is torch.Tensor else value


class ParameterDict(_Named):
    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self._keys: dict[str, Any] = {}
        if parameters is not None:
            self.update(dict(sorted(parameters.items())) if type(parameters) is dict else parameters)

    def _entries(self) -> Any:
        return {key: getattr(self, key) for key in self._keys}

    def __setitem__(self, key: str, value: Any) -> None:
        self._keys[key] = None
        setattr(self, key, _as_parameter(value))

    def update(self, parameters: Any) -> None:
        self._add_all(parameters)

    def get(self, key: str, default: Any = None) -> Any:
        return self._entries().get(key, default)

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self._keys:
            self[key] = default
        return self[key]

    def pop(self, key: str) -> Any:
        value = self[key]
        del self._keys[key]
        delattr(self, key)
        return value

    def clear(self) -> None:
        for key in list(self._keys):
            self.pop(key)


class ParameterList(Module):
    def __init__(self, values: Any = None) -> None:
        super().__init__()
        self._size = 0
        if values is not None:
            self.extend(values)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Any:
        return iter([getattr(self, str(index)) for index in range(self._size)])

    def __getitem__(self, index: Any) -> Any:
        return self.__class__(list(self)[index]) if isinstance(index, slice) else list(self)[index]

    def __setitem__(self, index: int, value: Any) -> None:
        setattr(self, str(range(self._size)[index]), _as_parameter(value))

    def append(self, value: Any) -> Any:
        self._size += 1
        self[self._size - 1] = value
        return self

    def extend(self, values: Any) -> Any:
        for value in values:
            self.append(value)
        return self

    __iadd__ = extend
