# RETURNN compiles its hottest functions. Those in Python do the same, but for the operators of two tensors.
from returnn.config import get_global_config


def setup() -> None:
    import _returnn_lint.operators as operators
    import _returnn_lint.shortcuts as shortcuts

    shortcuts.install()
    config = get_global_config()
    if not config.has("rf_native_opt") or config.bool("rf_native_opt", True):
        operators.install()


def setup_torch() -> None:
    pass


def is_set_up() -> bool:
    return False
