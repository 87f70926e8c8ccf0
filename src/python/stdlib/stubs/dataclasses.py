from typing import Any

from _native import annotation_kind, is_open, is_unknown, refuse_name, unknown


class _Missing:
    pass


class FrozenInstanceError(AttributeError):
    pass


MISSING: Any = _Missing()


class Field:
    def __init__(self, **options: Any) -> None:
        self.__dict__.update(options)

    def __getattr__(self, name: str) -> Any:
        if name in ("name", "type", "doc"):
            return unknown(f"the {name} of a field")
        raise AttributeError(f"a field of a dataclass has no attribute '{name}'")


def field(
    *,
    default: Any = MISSING,
    default_factory: Any = MISSING,
    init: bool = True,
    repr: bool = True,
    hash: Any = None,
    compare: bool = True,
    metadata: Any = None,
    kw_only: Any = MISSING,
    doc: Any = None,
) -> Any:
    if _is_given(default) and _is_given(default_factory):
        raise ValueError("a field takes a default or a default_factory, not both")
    return Field(
        default=default,
        default_factory=default_factory,
        init=init,
        repr=repr,
        hash=hash,
        compare=compare,
        metadata={} if metadata is None else metadata,
        kw_only=kw_only,
    )


def _is_given(value: Any) -> bool:
    return is_unknown(value) or value is not MISSING


def _is_a(value: Any, kinds: Any) -> bool:
    verdict = isinstance(value, kinds)
    return not is_unknown(verdict) and verdict


def _has_default(each: Any) -> bool:
    return _is_given(each.default) or _is_given(each.default_factory)


def _own_field(cls: Any, name: str, kind: str, kw_only: bool) -> Any:
    each = getattr(cls, name, MISSING)
    if not _is_a(each, Field):
        each = field(default=each)
    elif _is_given(each.default):
        setattr(cls, name, each.default)
    elif name in cls.__dict__:
        delattr(cls, name)
    each.name = name
    each._kind = kind
    if each.kw_only is MISSING:
        each.kw_only = kw_only
    if kind == "an annotation" and _is_a(each.default, (list, dict, set)):
        raise ValueError(f"all instances would share the default of the field '{name}': use default_factory")
    return each


def _collect_fields(cls: Any, kw_only: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__[1:]):
        found.update(getattr(base, "__dataclass_fields__", {}))
    annotations = cls.__dict__.get("__annotations__", {})
    for name in annotations:
        kind = annotation_kind(annotations[name])
        if kind == "a KW_ONLY":
            kw_only = True
        else:
            found[name] = _own_field(cls, name, kind, kw_only)
    for name, member in cls.__dict__.items():
        if name not in annotations and _is_a(member, Field):
            raise TypeError(f"the field '{name}' of {cls.__name__} needs a type annotation")
    return found


def _positional_names(cls: Any, members: list[Any]) -> list[str]:
    names = []
    optional = None
    for each in members:
        if each.init and not each.kw_only:
            if _has_default(each):
                optional = each.name
            elif optional is not None:
                raise TypeError(
                    f"the field '{each.name}' of {cls.__name__} needs a default, as it follows '{optional}'"
                )
            names.append(each.name)
    return names


def _make_init(cls: Any, members: list[Any], frozen: bool) -> Any:
    title = cls.__name__
    positional = _positional_names(cls, members)
    accepted = {each.name: each for each in members if each.init}
    required = [name for name, each in accepted.items() if not _has_default(each)]
    has_post_init = hasattr(cls, "__post_init__")
    store: Any = object.__setattr__ if frozen else setattr

    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        if len(args) > len(positional):
            raise TypeError(f"{title}() takes {len(positional)} fields by position, but gets {len(args)}")
        given = dict(zip(positional, args))
        for name in _known_keys(kwargs):
            if name not in accepted:
                refuse_name("TypeError", f"{title}() has no field '{name}'", name, list(accepted), kwargs)
            if name in given:
                refuse_name("TypeError", f"{title}() gets the field '{name}' twice", name, [], kwargs)
            given[name] = kwargs[name]
        if is_open(kwargs):
            # A key that is not known to be there gives an unknown value.
            given.update({name: kwargs[name] for name in accepted if name not in given})
        lacking = [f"'{name}'" for name in required if name not in given]
        if lacking:
            raise TypeError(f"{title}() gets no value for {', '.join(lacking)}")
        passed_on = []
        for each in members:
            if each.name in given:
                value = given[each.name]
            elif _is_given(each.default_factory):
                value = each.default_factory()
            elif each.init:
                value = each.default
            else:
                continue
            if each._kind == "an InitVar":
                passed_on.append(value)
            else:
                store(self, each.name, value)
        if has_post_init:
            self.__post_init__(*passed_on)

    __init__.__dict__["_fields"] = accepted  # For `inspect`.
    return __init__


def _values(instance: Any, names: list[str]) -> tuple[Any, ...]:
    return tuple([getattr(instance, name) for name in names])


def _make_comparison(names: list[str], holds: Any) -> Any:
    def compare(self: Any, other: Any) -> Any:
        if other.__class__ is not self.__class__:
            return NotImplemented
        return holds(_values(self, names), _values(other, names))

    return compare


def _make_repr(names: list[str]) -> Any:
    def __repr__(self: Any) -> str:
        # A nested class shows its qualified name, which is not known.
        shown = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
        return f"{type(self).__qualname__}({shown})"

    return __repr__


def _freeze(cls: Any, names: list[str]) -> None:
    def check(self: Any, name: str) -> None:
        if type(self) is cls or name in names:
            raise FrozenInstanceError(f"{cls.__name__} is frozen, so '{name}' cannot change")

    def __setattr__(self: Any, name: str, value: Any) -> None:
        check(self, name)
        super(cls, self).__setattr__(name, value)

    def __delattr__(self: Any, name: str) -> None:
        check(self, name)
        super(cls, self).__delattr__(name)

    cls.__setattr__ = __setattr__
    cls.__delattr__ = __delattr__


def dataclass(
    cls: Any = MISSING,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> Any:
    def decorate(cls: Any) -> Any:
        if is_unknown(cls) or is_unknown(cls.__mro__):
            return cls
        own = cls.__dict__
        has_own_hash = "__hash__" in own and own["__hash__"] is not None
        cls.__dataclass_fields__ = _collect_fields(cls, kw_only)
        cls.__dataclass_params__ = unknown("the options of a dataclass")
        members = [each for each in cls.__dataclass_fields__.values() if each._kind != "a ClassVar"]
        stored = fields(cls)
        compared = [each.name for each in stored if each.compare]
        if init and "__init__" not in own:
            cls.__init__ = _make_init(cls, members, frozen)
        if repr and "__repr__" not in own:
            cls.__repr__ = _make_repr([each.name for each in stored if each.repr])
        if eq and "__eq__" not in own:
            cls.__eq__ = _make_comparison(compared, tuple.__eq__)
        if order:
            for name in ("__lt__", "__le__", "__gt__", "__ge__"):
                setattr(cls, name, _make_comparison(compared, getattr(tuple, name)))
        if frozen:
            _freeze(cls, [each.name for each in stored])
        if not has_own_hash and (unsafe_hash or (eq and frozen)):
            hashed = [each.name for each in stored if (each.compare if each.hash is None else each.hash)]
            cls.__hash__ = lambda self: hash(_values(self, hashed))
        elif not has_own_hash and eq:
            cls.__hash__ = None
        if match_args and "__match_args__" not in own:
            names = [each.name for each in members if each.init and not each.kw_only]
            cls.__match_args__ = tuple(names)  # type: ignore[misc]
        if slots:
            cls.__slots__ = unknown("the slots of a dataclass")
        return cls

    return decorate(cls) if _is_given(cls) and (is_unknown(cls) or cls is not None) else decorate


def is_dataclass(obj: Any) -> Any:
    return obj if is_unknown(obj) else hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


def _table(obj: Any, function: str) -> Any:
    if not is_unknown(obj) and not is_dataclass(obj):
        raise TypeError(f"{function}() needs a dataclass, not a '{type(obj).__name__}'")
    return obj.__dataclass_fields__


def fields(class_or_instance: Any) -> Any:
    table = _table(class_or_instance, "fields")
    return table if is_unknown(table) else tuple([each for each in table.values() if each._kind == "an annotation"])


def replace(obj: Any, /, **changes: Any) -> Any:
    table = _table(obj, "replace")
    if is_unknown(table):
        return table
    for name, each in table.items():
        if each.init and each._kind != "a ClassVar" and name not in changes:
            changes[name] = getattr(obj, name)
    return obj.__class__(**changes)


def _convert(value: Any, build: Any) -> Any:
    from copy import deepcopy

    if is_unknown(value) or is_unknown(type(value)):
        return deepcopy(value)
    if not isinstance(value, type) and is_dataclass(value):
        return build([(each.name, _convert(getattr(value, each.name), build)) for each in fields(value)])
    if isinstance(value, (list, tuple)):
        items = [_convert(item, build) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if isinstance(value, dict):
        result = value.copy()
        for key in _known_keys(value):
            result[key] = _convert(value[key], build)
        return result
    return deepcopy(value)


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    _table(obj, "asdict")
    return _convert(obj, dict_factory)


def astuple(obj: Any, *, tuple_factory: Any = tuple) -> Any:
    _table(obj, "astuple")
    return _convert(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def _known_keys(mapping: Any) -> Any:
    return [] if is_open(mapping) else list(mapping)
