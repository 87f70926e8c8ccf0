from typing import Any

_options = ("use_reentrant", "context_fn", "determinism_check", "debug", "early_stop", "preserve_rng_state")


def checkpoint(function: Any, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **{name: value for name, value in kwargs.items() if name not in _options})


def checkpoint_sequential(functions: Any, segments: int, input: Any, *args: Any, **kwargs: Any) -> Any:
    for function in functions:
        input = function(input)
    return input
