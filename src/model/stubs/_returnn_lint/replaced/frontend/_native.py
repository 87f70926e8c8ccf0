# RETURNN compiles faster versions of its hottest functions. Those in Python do the same.


def setup() -> None:
    pass


def setup_torch() -> None:
    pass


def is_set_up() -> bool:
    return False
