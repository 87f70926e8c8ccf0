from typing import Any

from _native import hidden_type, is_unknown, judge_by_class


def abstractmethod(function: Any) -> Any:
    if not is_unknown(function):
        function.__isabstractmethod__ = True
    return function


def abstractproperty(function: Any) -> Any:
    return property(abstractmethod(function))


def abstractclassmethod(function: Any) -> Any:
    return classmethod(abstractmethod(function))


def abstractstaticmethod(function: Any) -> Any:
    return staticmethod(abstractmethod(function))


def _is_abstract(member: Any) -> bool:
    mark = member if is_unknown(member) else getattr(member, "__isabstractmethod__", False)
    return not is_unknown(mark) and bool(mark)


def update_abstractmethods(cls: Any) -> Any:
    names = [name for name, member in cls.__dict__.items() if _is_abstract(member)]
    for base in cls.__bases__:
        if isinstance(base, ABCMeta):
            names += [name for name in sorted(base.__abstractmethods__) if _is_abstract(getattr(cls, name, None))]
    cls.__abstractmethods__ = frozenset(names)
    return cls


@judge_by_class
class ABCMeta(type):
    __abstractmethods__: frozenset[str]
    _abc_registry: tuple[type, ...]

    def __new__(mcls, name: str, bases: Any, namespace: Any, /, **options: Any) -> Any:
        cls = super().__new__(mcls, name, bases, namespace, **options)
        cls._abc_registry = ()
        return update_abstractmethods(cls)

    def register(cls, subclass: Any) -> Any:
        # Every abstract base learns of it, so that a test need not search the subclasses.
        for base in cls.__mro__:
            if isinstance(base, ABCMeta):
                base._abc_registry += (subclass,)
        return subclass

    def __instancecheck__(cls, instance: Any) -> Any:
        kind = hidden_type("iterator") if isinstance(instance, hidden_type("iterator")) else type(instance)
        return kind if is_unknown(kind) else cls.__subclasscheck__(kind)

    def __subclasscheck__(cls, subclass: Any) -> Any:
        verdict = cls.__subclasshook__(subclass)
        if verdict is not NotImplemented:
            return verdict
        if type.__subclasscheck__(cls, subclass) or issubclass(subclass, cls._abc_registry):
            return True
        heirs: list[type] = cls.__subclasses__()
        return any(issubclass(subclass, each) for each in heirs if "__subclasshook__" in each.__dict__)


class ABC(metaclass=ABCMeta):
    __slots__ = ()
