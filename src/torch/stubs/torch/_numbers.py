# The limits of the dtypes, and the classes such as LongTensor.
from typing import Any

from _native import is_unknown

import torch
from torch._stubs import expect_argument, legacy_tensor

# The bits in all, and those of the exponent.
_floats = {torch.float16: (16, 5), torch.bfloat16: (16, 8), torch.float32: (32, 8), torch.float64: (64, 11)}
_floats.update({torch.complex64: (32, 8), torch.complex128: (64, 11)})


class finfo:
    def __new__(cls, type: Any = None) -> Any:
        return type if is_unknown(type) else super().__new__(cls)

    def __init__(self, type: Any = None) -> None:
        type = type or torch.get_default_dtype()
        expect_argument(
            "finfo()", type in _floats, "needs a floating-point dtype, but gets {}", type, error="TypeError"
        )
        self.bits, exponent = _floats[type]
        bias = 2 ** (exponent - 1) - 1
        self.eps = 2.0 ** (exponent + 1 - self.bits)
        self.max = (2 - self.eps) * 2.0**bias
        self.min = -self.max
        self.tiny = self.smallest_normal = 2.0 ** (1 - bias)
        self.resolution = {16: 1e-3 if exponent == 5 else 1e-2, 32: 1e-6, 64: 1e-15}[self.bits]
        self.dtype = str(type)[6:]


class iinfo:
    def __new__(cls, type: Any) -> Any:
        return type if is_unknown(type) else super().__new__(cls)

    def __init__(self, type: Any) -> None:
        is_integer = type not in _floats and type != torch.bool
        expect_argument("iinfo()", is_integer, "needs an integer dtype, but gets {}", type, error="TypeError")
        self.bits = 8 * type.itemsize
        half = 2 ** (self.bits - 2)
        self.max = half - 1 + half if type.is_signed else 4 * half - 1
        self.min = -self.max - 1 if type.is_signed else 0
        self.dtype = str(type)[6:]


class _TensorType(type):
    dtype: Any

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return legacy_tensor(cls.dtype, *args, **kwargs)

    def __instancecheck__(cls, value: Any) -> Any:
        return isinstance(value, torch.Tensor) and value.dtype == cls.dtype and value.is_cpu


class BoolTensor(metaclass=_TensorType):
    dtype = torch.bool


class ByteTensor(metaclass=_TensorType):
    dtype = torch.uint8


class CharTensor(metaclass=_TensorType):
    dtype = torch.int8


class ShortTensor(metaclass=_TensorType):
    dtype = torch.int16


class IntTensor(metaclass=_TensorType):
    dtype = torch.int32


class LongTensor(metaclass=_TensorType):
    dtype = torch.int64


class HalfTensor(metaclass=_TensorType):
    dtype = torch.float16


class FloatTensor(metaclass=_TensorType):
    dtype = torch.float32


class DoubleTensor(metaclass=_TensorType):
    dtype = torch.float64
