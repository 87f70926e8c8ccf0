from collections import namedtuple
from typing import Any

from _native import hidden_type, is_unknown, parameters, refuse_name, unknown

_ANNOTATION = unknown("a type annotation")


def isclass(object: Any) -> bool:
    return isinstance(object, type)


def isfunction(object: Any) -> bool:
    return isinstance(object, hidden_type("function"))


def ismethod(object: Any) -> bool:
    return isinstance(object, hidden_type("method"))


def ismodule(object: Any) -> bool:
    return isinstance(object, hidden_type("module"))


def isgenerator(object: Any) -> bool:
    return isinstance(object, hidden_type("generator"))


def getmro(cls: Any) -> Any:
    return cls.__mro__


def unwrap(func: Any) -> Any:
    while not is_unknown(func) and isfunction(func) and "__wrapped__" in func.__dict__:
        func = func.__wrapped__
    return func


class _empty:
    pass


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)
    empty = _empty
    replace = unknown("Parameter.replace()")

    def __init__(self, name: str, kind: int, *, default: Any = _empty, annotation: Any = _empty) -> None:
        self.name = name
        self.kind = kind
        self.default = default
        self.annotation = annotation


class BoundArguments:
    args = kwargs = unknown("the bound arguments")

    def __init__(self, signature: Any, arguments: dict[str, Any]) -> None:
        self.signature = signature
        self.arguments = arguments

    def apply_defaults(self) -> None:
        given = self.arguments
        self.arguments = {}
        for name, each in self.signature.parameters.items():
            fallback: Any = {Parameter.VAR_POSITIONAL: (), Parameter.VAR_KEYWORD: {}}.get(each.kind, each.default)
            self.arguments[name] = given.get(name, fallback)


class Signature:
    empty = _empty
    return_annotation = replace = bind_partial = unknown("a part of a signature")

    def __init__(self, parameters: Any = (), *, return_annotation: Any = None) -> None:
        self.parameters = {each.name: each for each in parameters}

    def bind(self, /, *args: Any, **kwargs: Any) -> Any:
        bound: dict[str, Any] = {}
        for name, each in self.parameters.items():
            if each.kind == Parameter.VAR_POSITIONAL:
                bound.update({name: args} if args else {})
                args = ()
            elif each.kind == Parameter.VAR_KEYWORD:
                bound.update({name: kwargs} if kwargs else {})
                kwargs = {}
            elif args and each.kind != Parameter.KEYWORD_ONLY:
                bound[name] = args[0]
                args = args[1:]
            elif name in kwargs and each.kind != Parameter.POSITIONAL_ONLY:
                bound[name] = kwargs.pop(name)
            elif each.default is _empty:
                raise TypeError(f"the call gives no value for '{name}'")
        if args:
            raise TypeError("the call has too many positional arguments")
        for name in kwargs:
            refuse_name("TypeError", f"the call cannot take '{name}'", name, list(self.parameters), kwargs)
        return BoundArguments(self, bound)


def _of_function(function: Any) -> Any:
    if "_fields" in function.__dict__:
        return _of_dataclass(function._fields)
    found = parameters(function)
    if is_unknown(found):
        return found
    return [
        Parameter(name, kind, default=default if has_default else _empty, annotation=_ANNOTATION)
        for name, kind, has_default, default in found
    ]


def _of_dataclass(fields: Any) -> Any:
    from dataclasses import MISSING

    found = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    for name, each in fields.items():
        kind = Parameter.KEYWORD_ONLY if each.kw_only else Parameter.POSITIONAL_OR_KEYWORD
        default = _empty if each.default is MISSING else each.default
        default = default if each.default_factory is MISSING else object()
        found.append(Parameter(name, kind, default=default, annotation=_ANNOTATION))
    return sorted(found, key=lambda each: each.kind)


def _of_partial(obj: Any, found: list[Parameter]) -> list[Parameter]:
    used = [each for each in found if each.kind < Parameter.VAR_POSITIONAL][: len(obj.args)]
    left = []
    is_named = False
    for each in found[len(used) :]:
        if each.name in obj.keywords:
            each.default = obj.keywords[each.name]
            is_named = is_named or each.kind == Parameter.POSITIONAL_OR_KEYWORD
        if is_named and each.kind == Parameter.POSITIONAL_OR_KEYWORD:
            each.kind = Parameter.KEYWORD_ONLY
        if not is_named or each.kind != Parameter.VAR_POSITIONAL:
            left.append(each)
    return left


def _parameters_of(obj: Any, follows: bool, drops_self: bool) -> Any:
    obj = unwrap(obj) if follows else obj
    if is_unknown(obj):
        return obj
    if isfunction(obj):
        return unknown("a signature that is set by hand") if "__signature__" in obj.__dict__ else _of_function(obj)
    if isinstance(obj, hidden_type("partial")):
        found = _parameters_of(obj.func, follows, True)
        return found if is_unknown(found) else _of_partial(obj, found)
    if ismethod(obj):
        function = obj.__func__
    elif isclass(obj) and (isfunction(obj.__new__) or isfunction(type(obj).__call__)):
        return unknown("the signature of a class with __new__")
    elif callable(obj):
        function = obj.__init__ if isclass(obj) else type(obj).__call__
    else:
        raise TypeError(f"a '{type(obj).__name__}' cannot be called, so it has no signature")
    if is_unknown(function) or not isfunction(function):
        return unknown("the signature of a built-in function")
    found = _parameters_of(function, follows, drops_self)
    if is_unknown(found) or not drops_self or not found or found[0].kind >= Parameter.VAR_POSITIONAL:
        return found
    return found[1:]


def signature(obj: Any, *, follow_wrapped: bool = True, **options: Any) -> Any:
    found = _parameters_of(obj, follow_wrapped, True)
    return found if is_unknown(found) else Signature(found)


FullArgSpec = namedtuple("FullArgSpec", "args varargs varkw defaults kwonlyargs kwonlydefaults annotations")


def getfullargspec(func: Any) -> Any:
    found = _parameters_of(func, False, False)
    if is_unknown(found):
        return found
    optional = [each for each in found if is_unknown(each.default) or each.default is not _empty]
    return FullArgSpec(
        [each.name for each in found if each.kind < Parameter.VAR_POSITIONAL],
        next((each.name for each in found if each.kind == Parameter.VAR_POSITIONAL), None),
        next((each.name for each in found if each.kind == Parameter.VAR_KEYWORD), None),
        tuple([each.default for each in optional if each.kind < Parameter.VAR_POSITIONAL]) or None,
        [each.name for each in found if each.kind == Parameter.KEYWORD_ONLY],
        {each.name: each.default for each in optional if each.kind == Parameter.KEYWORD_ONLY} or None,
        unknown("type annotations"),
    )
