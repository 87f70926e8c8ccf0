# torch.nn.Module. The native `call_module` and `module_attribute` read its tables.
from collections import OrderedDict
from typing import Any

from _native import is_unknown, unknown
from torch._stubs import (
    call_module,
    expect_argument,
    forget,
    is_opaque,
    mark_module_class,
    module_attribute,
    note_mode,
    set_mode,
    tensors_of_modules,
    walk_modules,
)
from torch.nn.parameter import Buffer, Parameter

import torch

_global_hooks: dict[Any, Any] = {}
# Whether torch.load has got a file that is absent, which may hold whole modules.
absent_files = {"pickle": False}


class _Handle:
    def __init__(self, table: Any, hook: Any) -> None:
        self._table = table
        table[self] = hook

    def remove(self) -> None:
        self._table.pop(self, None)

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.remove()


def _surely(truth: Any) -> Any:
    """A table with parts of unknown names may hold any name, but hardly this one."""
    return not is_unknown(truth) and truth


def _join(prefix: str, name: str) -> str:
    return prefix + "." + name if prefix else name


def _table(module: Any, table: str, name: str) -> Any:
    if table not in module.__dict__:
        raise AttributeError(f"'{name}' is set before {type(module).__name__} has called super().__init__()")
    return module.__dict__[table]


def _register(module: Any, table: str, name: Any, value: Any, kind: type) -> None:
    entries = _table(module, table, name)
    subject = type(module).__name__
    expect_argument(subject, isinstance(name, str), "needs a string as a name, but gets {}", name, error="TypeError")
    expect_argument(subject, name and "." not in name, "cannot have a part named '{}'", name, error="KeyError")
    if name not in entries and not is_unknown(name):
        is_free = name not in module.__dict__ and not hasattr(type(module), name)
        is_free = is_free and name not in module._parameters and name not in module._modules
        expect_argument(subject, is_free, "already has an attribute '{}'", name, error="KeyError")
    if not is_unknown(value) and value is not None:
        message = "needs a {} as '{}', but gets {}"
        expect_argument(subject, isinstance(value, kind), message, kind.__name__, name, value, error="TypeError")
    entries[name] = value


def _with_unknown_rest(items: Any, modules: Any) -> Any:
    yield from items
    if any(module._unknown_parts for _, module in modules):
        yield from unknown("the parts of a module that is not followed")


@mark_module_class
class Module:
    def __init__(self) -> None:
        self.__dict__.update(
            training=True,
            _parameters={},
            _buffers={},
            _modules={},
            _hooks={},
            _non_persistent_buffers_set=set(),
            _unknown_parts={},
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_module(self, *args, **kwargs)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} is called, but has no method 'forward'")

    def _call_with_hooks(self, /, *args: Any, **kwargs: Any) -> Any:
        hooks = [*_global_hooks.values(), *self._hooks.values()]
        for is_before, hook, with_kwargs in hooks:
            changed = None if not is_before else hook(self, args, kwargs) if with_kwargs else hook(self, args)
            if changed is not None and with_kwargs:
                args, kwargs = changed
            elif changed is not None:
                args = changed if isinstance(changed, tuple) else (changed,)
        result = self.forward(*args, **kwargs)
        for is_before, hook, with_kwargs in hooks:
            if not is_before:
                changed = hook(self, args, kwargs, result) if with_kwargs else hook(self, args, result)
                result = result if changed is None else changed
        return result

    def _add_hook(self, entry: Any, prepend: bool) -> Any:
        later = dict(self._hooks) if prepend else {}
        for key in later:
            del self._hooks[key]
        handle = _Handle(self._hooks, entry)
        self._hooks.update(later)
        return handle

    def register_forward_pre_hook(self, hook: Any, *, prepend: bool = False, with_kwargs: bool = False) -> Any:
        return self._add_hook((True, hook, with_kwargs), prepend)

    def register_forward_hook(
        self, hook: Any, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> Any:
        return self._add_hook((False, hook, with_kwargs), prepend)

    def _register_idle_hook(self, hook: Any, *args: Any, **kwargs: Any) -> Any:
        return _Handle({}, hook)

    def _register_state_hook(self, hook: Any, *args: Any, **kwargs: Any) -> Any:
        self.__dict__["_has_state_hooks"] = True
        return _Handle({}, hook)

    register_backward_hook = register_full_backward_hook = register_full_backward_pre_hook = _register_idle_hook
    register_load_state_dict_pre_hook = register_load_state_dict_post_hook = _register_state_hook
    _register_load_state_dict_pre_hook = _register_state_dict_hook = _register_state_hook
    register_state_dict_pre_hook = register_state_dict_post_hook = _register_state_hook

    def __join__(self, other: Any) -> Any:
        from torch.nn._joining import join_modules

        return join_modules(self, other)

    def __getattr__(self, name: str) -> Any:
        return module_attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if not is_unknown(value) and isinstance(value, (Module, Parameter, Buffer)):
            table = "_modules" if isinstance(value, Module) else "_buffers" if type(value) is Buffer else "_parameters"
            entries = _table(self, table, name)
            if table == "_parameters" or name not in self._parameters:
                if name not in entries:
                    self._remove(name)
                if table == "_parameters" and type(self).register_parameter is not Module.register_parameter:
                    self.register_parameter(name, value)
                else:
                    entries[name] = value
                if table == "_buffers" and not value.persistent:
                    self._non_persistent_buffers_set.add(name)
                return
        if "_modules" not in own:
            object.__setattr__(self, name, value)
        elif _surely(name in own["_parameters"]):
            _register(self, "_parameters", name, value, Parameter)
        elif _surely(name in own["_modules"]):
            _register(self, "_modules", name, value, Module)
        elif _surely(name in own["_buffers"]):
            _register(self, "_buffers", name, value, torch.Tensor)
        else:
            if is_opaque(value, absent_files["pickle"]):
                own["_unknown_parts"][name] = True
            object.__setattr__(self, name, value)

    def _remove(self, name: str) -> None:
        for table in (self.__dict__, self._parameters, self._buffers, self._modules):
            table.pop(name, None)

    def __delattr__(self, name: str) -> None:
        if name in self._parameters or name in self._buffers or name in self._modules:
            self._remove(name)
        else:
            object.__delattr__(self, name)

    def register_parameter(self, name: str, param: Any) -> None:
        _register(self, "_parameters", name, param, Parameter)

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        _register(self, "_buffers", name, tensor, torch.Tensor)
        if not persistent:
            self._non_persistent_buffers_set.add(name)

    def add_module(self, name: str, module: Any) -> None:
        _register(self, "_modules", name, module, Module)
        if is_unknown(module):
            self._unknown_parts[name] = True

    register_module = add_module

    def get_submodule(self, target: str) -> Any:
        found = self
        for name in target.split(".") if target else ():
            found = getattr(found, name)
        return found

    get_parameter = get_buffer = get_submodule

    def _known_modules(self) -> Any:
        """`named_modules()` as a list, without what is not followed."""
        return walk_modules(self, "", True)

    def _known_parameters(self) -> Any:
        return tensors_of_modules(self._known_modules(), "_parameters", True)

    def named_modules(self, memo: Any = None, prefix: str = "", remove_duplicate: bool = True) -> Any:
        modules = walk_modules(self, prefix, remove_duplicate)
        if memo is not None and remove_duplicate:
            skipped = tuple(name + "." if name else "" for name, module in modules if module in memo)
            modules = [pair for pair in modules if pair[1] not in memo and not pair[0].startswith(skipped)]
            memo.update(module for _, module in modules)
        return _with_unknown_rest(modules, modules)

    def named_children(self) -> Any:
        seen = set()
        for name, child in self._modules.items():
            if is_unknown(child):
                yield name, child
            elif child is not None and child not in seen:
                seen.add(child)
                yield name, child
        if any(name not in self._modules for name in self._unknown_parts):
            yield from unknown("the parts of a module that is not followed")

    def _named_tensors(self, table: str, prefix: str, recurse: bool, is_unique: bool) -> Any:
        modules = walk_modules(self, prefix, is_unique) if recurse else [(prefix, self)]
        return _with_unknown_rest(tensors_of_modules(modules, table, is_unique), modules)

    def named_parameters(self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True) -> Any:
        return self._named_tensors("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True) -> Any:
        return self._named_tensors("_buffers", prefix, recurse, remove_duplicate)

    def modules(self) -> Any:
        return (module for _, module in self.named_modules())

    def children(self) -> Any:
        return (child for _, child in self.named_children())

    def parameters(self, recurse: bool = True) -> Any:
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Any:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def _known_children(self) -> Any:
        return [child for child in self._modules.values() if not is_unknown(child) and child is not None]

    def train(self, mode: bool = True) -> Any:
        expect_argument("train()", isinstance(mode, bool), "needs a bool, but gets {}", mode)
        set_mode(self, mode, _own_train)
        note_mode(mode)
        return self

    def eval(self) -> Any:
        return self.train(False)

    def apply(self, fn: Any) -> Any:
        for child in self._known_children():
            child.apply(fn)
        fn(self)
        return self

    def requires_grad_(self, requires_grad: bool = True) -> Any:
        for _, parameter in self._known_parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def _apply(self, fn: Any, recurse: bool = True) -> Any:
        for child in self._known_children() if recurse else ():
            child._apply(fn)
        for parameter in self._parameters.values():
            if not is_unknown(parameter) and parameter is not None:
                parameter.data = fn(parameter)
        for name, buffer in self._buffers.items():
            if not is_unknown(buffer) and buffer is not None:
                self._buffers[name] = fn(buffer)
        return self

    def to(self, *args: Any, **kwargs: Any) -> Any:
        def convert(tensor: Any) -> Any:
            moved = tensor.to(*args, **kwargs)
            return moved if tensor.is_floating_point() or tensor.is_complex() else tensor.to(device=moved.device)

        return self._apply(convert)

    def cuda(self, device: Any = None) -> Any:
        return self._apply(lambda tensor: tensor.cuda())

    def cpu(self) -> Any:
        return self._apply(lambda tensor: tensor.cpu())

    def type(self, dst_type: Any) -> Any:
        return self._apply(lambda tensor: tensor.type(dst_type))

    def float(self) -> Any:
        return self.to(torch.float32)

    def double(self) -> Any:
        return self.to(torch.float64)

    def half(self) -> Any:
        return self.to(torch.float16)

    def bfloat16(self) -> Any:
        return self.to(torch.bfloat16)

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
        state = OrderedDict() if destination is None else destination
        for path, module in walk_modules(self, "", False):
            for name, tensor in [*module._parameters.items(), *module._buffers.items()]:
                if tensor is not None and name not in module._non_persistent_buffers_set:
                    state[prefix + _join(path, name)] = tensor if keep_vars else tensor.detach()
            if module._unknown_parts:
                state.update(unknown("the parts of a module that is not followed"))
        return state

    def load_state_dict(self, state_dict: Any, strict: bool = True, assign: bool = False) -> Any:
        from torch._checkpoints import load_state

        for _, buffer in tensors_of_modules(self._known_modules(), "_buffers", True):
            forget(buffer)
        return load_state(self, state_dict, strict)

    def zero_grad(self, set_to_none: bool = True) -> None:
        pass

    def compile(self, *args: Any, **kwargs: Any) -> None:
        pass

    def share_memory(self) -> Any:
        return self

    def _get_name(self) -> str:
        return self.__class__.__name__

    def extra_repr(self) -> str:
        return ""

    def __repr__(self) -> Any:
        return str(unknown("the text of a module"))


_own_train = Module.train


def _call_with_global_hooks(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    # `call_module` looks for hooks only in a module that has one of its own.
    self._hooks.setdefault(None, (True, lambda module, args: None, False))
    return call_module(self, *args, **kwargs)


def _add_global_hook(entry: Any) -> Any:
    Module.__call__ = _call_with_global_hooks  # type: ignore[method-assign]
    return _Handle(_global_hooks, entry)


def register_module_forward_pre_hook(hook: Any) -> Any:
    return _add_global_hook((True, hook, False))


def register_module_forward_hook(hook: Any, *, with_kwargs: bool = False, always_call: bool = False) -> Any:
    return _add_global_hook((False, hook, with_kwargs))
