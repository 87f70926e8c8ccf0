# Finds the parts of a model that training leaves as they are.
from typing import Any

from _native import is_unknown
from torch._stubs import reached_by

import torch
from _returnn_lint.common import option

# The rule, whether it is a warning, the module at whose place it stands, the message and the help.
Remark = tuple[str, bool, Any, str, str]


def _trainable(pairs: Any) -> list[tuple[str, Any]]:
    known = [(name, each) for name, each in pairs if not is_unknown(each) and not is_unknown(each.requires_grad)]
    return [(name, each) for name, each in known if each.requires_grad]


def _needs_every_gradient() -> bool:
    """Whether the engine wraps the model in a DistributedDataParallel that waits for each."""
    options = option("torch_distributed")
    if is_unknown(options) or not isinstance(options, dict) or "class" in options:
        return False
    inner = options.get("options", {})
    flags = [inner.get("find_unused_parameters", False), inner.get("static_graph", False)]
    kind = options.get("reduce_type", "grad")
    return not any(is_unknown(each) for each in [kind, *flags]) and kind == "grad" and not any(flags)


def _parent(name: str) -> str:
    return name.rpartition(".")[0]


def _topmost(idle: list[str], others: list[str]) -> list[str]:
    """The names of the largest parts that hold only idle parameters."""
    busy = {""}
    for name in others:
        while name not in busy:
            busy.add(name)
            name = _parent(name)
    tops = {}
    for name in idle:
        while _parent(name) not in busy:
            name = _parent(name)
        tops[name] = True
    return list(tops)


def _unused(driver: Any, idle: list[str], names: list[str], is_fatal: bool) -> list[Remark]:
    modules = dict(reversed(driver.modules()))
    # The layers of a stack are made at one place.
    groups: dict[str, list[str]] = {}
    for name in _topmost(idle, list(set(names) - set(idle))):
        groups.setdefault(".".join(part for part in name.split(".") if not part.isdigit()), []).append(name)
    remarks = []
    for first, *more in groups.values():
        what = f"'{first}'" + (f" and {len(more)} more like it" if more else "")
        made = modules[first] if first in modules else dict(driver.parameters())[first]
        if is_fatal:
            message = f"in some steps no loss reaches {what}, at which DistributedDataParallel fails"
            advice = 'remove or freeze it, or give torch_distributed the "options" {"find_unused_parameters": True}'
        else:
            message = f"no loss reaches {what}, so it is never trained"
            advice = "use it, remove it, or freeze it with requires_grad_(False)"
        remarks.append(("unused-parameter", is_fatal, made, message, advice))
    return remarks


def unused_parameters(driver: Any, knows_all_steps: bool) -> list[Remark]:
    pairs = _trainable(driver.parameters())
    steps = [reached_by(loss, [each for _, each in pairs]) for loss in driver.losses]
    known = [step for step in steps if step is not None]
    is_fatal = driver.can_distribute and _needs_every_gradient()
    if not known or not (is_fatal or (knows_all_steps and len(known) == len(steps))):
        return []
    names = [name for name, _ in pairs]
    is_used = all if is_fatal else any
    idle = [name for name, *reached in zip(names, *known, strict=True) if not is_used(reached)]
    return _unused(driver, idle, names, is_fatal) if idle else []


def _parameters_in_containers(model: Any) -> list[tuple[str, list[Any]]]:
    """By the name of each attribute that is a plain list, tuple or dict."""
    found = []
    for _, module in model._known_modules():
        for name, value in module.__dict__.items():
            if name.startswith("_") or is_unknown(value) or type(value) not in (list, tuple, dict):
                continue
            items = value.values() if isinstance(value, dict) else value
            tensors = [each for each in items if not is_unknown(each) and isinstance(each, torch.nn.Parameter)]
            if tensors:
                found.append((name, tensors))
    return found


def unregistered_modules(driver: Any, strangers: list[Any]) -> list[Remark]:
    """`strangers` were called, and are no part of the model."""
    if driver.model is not driver.torch_model:
        return []
    loose = _parameters_in_containers(driver.model)
    if not strangers and not loose:
        return []
    if any(module._unknown_parts for _, module in driver.model._known_modules()):
        return []
    own = {each for _, each in driver.parameters() if not is_unknown(each)}
    remarks = []
    for module in strangers:
        pairs = _trainable(module._known_parameters()) if isinstance(module, torch.nn.Module) else []
        tensors = [each for _, each in pairs if each not in own]
        if tensors and any(any(reached_by(loss, tensors) or ()) for loss in driver.losses):
            own.update(tensors)
            message = f"this {type(module).__name__} is no part of the model, so it is neither trained nor saved"
            advice = "make it in __init__, and keep it in an attribute, a ModuleList or a ModuleDict"
            remarks.append(("unregistered-module", True, module, message, advice))
    for name, tensors in loose:
        tensors = [each for each in tensors if each not in own]
        if tensors and any(any(reached_by(loss, tensors) or ()) for loss in driver.losses):
            message = f"the parameters in '{name}' are no part of the model, so they are neither trained nor saved"
            advice = "keep them in a ParameterList or a ParameterDict"
            remarks.append(("unregistered-module", True, tensors[0], message, advice))
    return remarks
