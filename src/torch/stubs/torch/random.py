from typing import Any

import torch
from torch._stubs import environment, size_from_data
from torch.autograd.grad_mode import _Context


def get_rng_state(*args: Any) -> Any:
    return torch.empty(size_from_data(), dtype=torch.uint8, device="cpu")


def set_rng_state(new_state: Any) -> None:
    pass


def seed() -> int:
    return int(environment("a random seed"))


def initial_seed() -> int:
    return seed()


class Generator:
    def __init__(self, device: Any = "cpu") -> None:
        self.device = torch.device(device)

    def manual_seed(self, seed: int) -> Any:
        return self

    set_state = manual_seed
    get_state = get_rng_state
    seed = initial_seed = staticmethod(seed)

    def __getattr__(self, name: str) -> Any:
        return environment("the state of a generator")


def manual_seed(seed: int) -> Any:
    return Generator()


class fork_rng(_Context):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass
