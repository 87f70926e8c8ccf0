from functools import wraps
from typing import Any

from _native import generic_alias


class AbstractContextManager:
    __class_getitem__: Any = classmethod(generic_alias)

    def __enter__(self) -> Any:
        return self

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        return None


class ContextDecorator:
    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, func: Any) -> Any:
        def inside(*args: Any, **kwargs: Any) -> Any:
            with self._recreate_cm():
                return func(*args, **kwargs)

        return wraps(func)(inside)


class _GeneratorContextManager(AbstractContextManager, ContextDecorator):
    def __init__(self, func: Any, args: Any, kwds: Any) -> None:
        self.gen = func(*args, **kwds)
        self._recipe = (func, args, kwds)

    def _recreate_cm(self) -> Any:
        return type(self)(*self._recipe)

    def __enter__(self) -> Any:
        try:
            return next(self.gen)
        except StopIteration:
            raise RuntimeError("the function behind this context manager ends without a yield") from None

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        try:
            if kind is not None:
                self.gen.throw(exception)
            elif next(self.gen, self) is self:  # Much quicker than catching the end.
                return False
        except StopIteration as end:
            return end is not exception
        except BaseException as raised:
            if raised is exception or (isinstance(exception, StopIteration) and raised.__cause__ is exception):
                return False
            raise
        raise RuntimeError("the function behind this context manager yields twice")


def contextmanager(func: Any) -> Any:
    return wraps(func)(lambda *args, **kwargs: _GeneratorContextManager(func, args, kwargs))


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result


class suppress(AbstractContextManager):
    def __init__(self, *exceptions: Any) -> None:
        self._exceptions = exceptions

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        return kind is not None and issubclass(kind, self._exceptions)


class closing(AbstractContextManager):
    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __enter__(self) -> Any:
        return self.thing

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> None:
        self.thing.close()


class ExitStack(AbstractContextManager):
    def __init__(self) -> None:
        self._exits: list[Any] = []

    def enter_context(self, cm: Any) -> Any:
        leave = cm.__exit__
        result = cm.__enter__()
        self._exits.append(leave)
        return result

    def push(self, exit: Any) -> Any:
        self._exits.append(getattr(exit, "__exit__", exit))
        return exit

    def callback(self, callback: Any, /, *args: Any, **kwargs: Any) -> Any:
        def leave(*details: Any) -> None:
            callback(*args, **kwargs)

        self._exits.append(leave)
        return callback

    def pop_all(self) -> Any:
        heir = type(self)()
        heir._exits = self._exits
        self._exits = []
        return heir

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        pending = exception
        while self._exits:
            leave = self._exits.pop()
            try:
                if pending is None:
                    leave(None, None, None)
                elif leave(type(pending), pending, traceback):
                    pending = None
            except BaseException as raised:
                pending = raised
        if pending is not None and pending is not exception:
            raise pending
        return exception is not None and pending is None
