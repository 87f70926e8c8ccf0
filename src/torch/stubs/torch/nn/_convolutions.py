from typing import Any

from _native import is_unknown
from torch._stubs import expect, expect_argument
from torch.nn import functional as F
from torch.nn._basic import _Weighted
from torch.nn.modules.utils import _ntuple
from torch.nn.parameter import _weight


class _ConvNd(_Weighted):
    transposed = False

    def _set_up(
        self, channels: Any, window: Any, groups: int, bias: bool, padding_mode: str, device: Any, dtype: Any
    ) -> None:
        subject = type(self).__name__ + "()"
        expect_argument(subject, groups > 0, "needs a positive number of groups, not {}", groups)
        for count in channels:
            expect(
                subject,
                count % groups == 0,
                "cannot divide {} channels into {} groups",
                count,
                groups,
                error="ValueError",
            )
        modes = ("zeros",) if self.transposed else ("zeros", "reflect", "replicate", "circular")
        expect_argument(subject, padding_mode in modes, "has no padding mode '{}'", padding_mode)
        per_axis = _ntuple(self._axes)
        kernel_size, stride, padding, dilation, output_padding = window
        is_named = not is_unknown(padding) and isinstance(padding, str)
        self.__dict__.update(
            in_channels=channels[0],
            out_channels=channels[1],
            kernel_size=per_axis(kernel_size),
            stride=per_axis(stride),
            padding=padding if is_named else per_axis(padding),
            dilation=per_axis(dilation),
            output_padding=per_axis(output_padding),
            groups=groups,
            padding_mode=padding_mode,
        )
        if is_named:
            expect_argument(
                subject, padding in ("same", "valid"), "takes 'same' or 'valid' as padding, not '{}'", padding
            )
            for step in self.stride if padding == "same" else ():
                expect_argument(subject, step == 1, "cannot pad to the same length with a stride of {}", step)
        first, second = channels if self.transposed else channels[::-1]
        shape = (first, second if groups == 1 else second // groups, *self.kernel_size)
        self._parameters["weight"] = _weight(self, shape, device, dtype)
        self._parameters["bias"] = _weight(self, (channels[1],), device, dtype) if bias else None
        self.reset_parameters()


class _Conv(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        window = (kernel_size, stride, padding, dilation, 0)
        self._set_up((in_channels, out_channels), window, groups, bias, padding_mode, device, dtype)

    @property
    def _reversed_padding_repeated_twice(self) -> Any:
        if not isinstance(self.padding, str):
            return [amount for amount in reversed(self.padding) for _ in range(2)]
        amounts = []
        for axis in reversed(range(self._axes)):
            total = self.dilation[axis] * (self.kernel_size[axis] - 1) if self.padding == "same" else 0
            amounts += [total // 2, total - total // 2]
        return amounts

    def _conv_forward(self, input: Any, weight: Any, bias: Any) -> Any:
        padding = self.padding
        if self.padding_mode != "zeros":
            input = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode)
            padding = 0
        return self._convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Any) -> Any:
        return self._conv_forward(input, self.weight, self.bias)


class _ConvTransposeNd(_ConvNd):
    transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        window = (kernel_size, stride, padding, dilation, output_padding)
        self._set_up((in_channels, out_channels), window, groups, bias, padding_mode, device, dtype)

    def _missing(self, input: Any, axis: int, wanted: int) -> Any:
        reach = self.dilation[axis] * (self.kernel_size[axis] - 1) + 1
        least = (input.size(axis) - 1) * self.stride[axis] - 2 * self.padding[axis] + reach
        message = "cannot reach the size {} from an input of shape {}"
        expect(type(self).__name__, least <= wanted, message, wanted, input, error="ValueError")
        expect(type(self).__name__, wanted < least + self.stride[axis], message, wanted, input, error="ValueError")
        return wanted - least

    def forward(self, input: Any, output_size: Any = None) -> Any:
        extra = self.output_padding
        if output_size is not None:
            extra = [self._missing(input, axis, output_size[axis]) for axis in range(-self._axes, 0)]
        return self._convolve(
            input, self.weight, self.bias, self.stride, self.padding, extra, self.groups, self.dilation
        )


class Conv1d(_Conv):
    _axes = 1
    _convolve = staticmethod(F.conv1d)


class ConvTranspose1d(_ConvTransposeNd):
    _axes = 1
    _convolve = staticmethod(F.conv_transpose1d)


class Conv2d(_Conv):
    _axes = 2
    _convolve = staticmethod(F.conv2d)


class ConvTranspose2d(_ConvTransposeNd):
    _axes = 2
    _convolve = staticmethod(F.conv_transpose2d)


class Conv3d(_Conv):
    _axes = 3
    _convolve = staticmethod(F.conv3d)


class ConvTranspose3d(_ConvTransposeNd):
    _axes = 3
    _convolve = staticmethod(F.conv_transpose3d)
