from typing import Any

from torch._stubs import blank, check_rank, expect
from torch.nn import functional as F
from torch.nn._basic import _Weighted
from torch.nn.modules.utils import _single
from torch.nn.parameter import _weight

import torch


class _Scaled(_Weighted):
    def _add_weights(self, shape: Any, has_weight: bool, has_bias: bool, device: Any, dtype: Any) -> None:
        self._parameters["weight"] = _weight(self, shape, device, dtype) if has_weight else None
        self._parameters["bias"] = _weight(self, shape, device, dtype) if has_weight and has_bias else None


class LayerNorm(_Scaled):
    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = _single(normalized_shape)
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self._add_weights(self.normalized_shape, elementwise_affine, bias, device, dtype)

    def forward(self, input: Any) -> Any:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class RMSNorm(_Weighted):
    def __init__(
        self,
        normalized_shape: Any,
        eps: Any = None,
        elementwise_affine: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = _single(normalized_shape)
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self._parameters["weight"] = _weight(self, self.normalized_shape, device, dtype) if elementwise_affine else None

    def forward(self, x: Any) -> Any:
        return F.rms_norm(x, self.normalized_shape, self.weight, self.eps)


class GroupNorm(_Scaled):
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        message = "cannot divide {} channels into {} groups"
        expect("GroupNorm()", num_channels % num_groups == 0, message, num_channels, num_groups, error="ValueError")
        self.num_groups = num_groups
        self.num_channels = num_channels
        self.eps = eps
        self.affine = affine
        self._add_weights((num_channels,), affine, bias, device, dtype)

    def forward(self, input: Any) -> Any:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class _NormBase(_Scaled):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: Any = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features = num_features
        self.eps = eps
        self.momentum = momentum
        self.affine = affine
        self.track_running_stats = track_running_stats
        self._add_weights((num_features,), affine, bias, device, dtype)
        subject = type(self).__name__
        for name in ("running_mean", "running_var"):
            self._buffers[name] = blank(subject, (num_features,), device, dtype) if track_running_stats else None
        self._buffers["num_batches_tracked"] = blank(subject, (), device, torch.int64) if track_running_stats else None

    def reset_running_stats(self) -> None:
        pass


class _BatchNorm(_NormBase):
    _ranks = (2, 64)

    def _check_input_dim(self, input: Any) -> None:
        check_rank(type(self).__name__, input, *self._ranks)

    def forward(self, input: Any) -> Any:
        self._check_input_dim(input)
        uses_batch = self.training or self.running_mean is None
        return F.batch_norm(input, self.running_mean, self.running_var, self.weight, self.bias, uses_batch)


class BatchNorm1d(_BatchNorm):
    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    _ranks = (4, 4)


class BatchNorm3d(_BatchNorm):
    _ranks = (5, 5)


class SyncBatchNorm(_BatchNorm):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: Any = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, **options)
        self.process_group = process_group

    @classmethod
    def convert_sync_batchnorm(cls, module: Any, process_group: Any = None) -> Any:
        return module


class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: Any = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def forward(self, input: Any) -> Any:
        is_single = check_rank(type(self).__name__, input, self._axes + 1, self._axes + 2) == self._axes + 1
        batch = input.unsqueeze(0) if is_single else input
        uses_input = self.training or not self.track_running_stats
        result = F.instance_norm(batch, self.running_mean, self.running_var, self.weight, self.bias, uses_input)
        return result.squeeze(0) if is_single else result


class InstanceNorm1d(_InstanceNorm):
    _axes = 1


class InstanceNorm2d(_InstanceNorm):
    _axes = 2
