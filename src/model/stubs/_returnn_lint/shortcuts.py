# Names the functions of RETURNN that TensorShortcuts speeds up.
from types import SimpleNamespace

from returnn.frontend import _utils
from returnn.tensor import Dim, Tensor
from returnn.torch.frontend import TorchBackend

import torch
from _returnn_lint.operators import _apply, _is_plain, _like
from _returnn_lint.support import speed_up

_OF_DIM = {
    "__eq__": "equal",
    "_eq_simple": "equal",
    "is_equal": "equal",
    "__ne__": "not_equal",
    "_ne_simple": "not_equal",
    "__hash__": "hash",
    "is_batch_dim": "is_batch",
    "get_dim_value": "static_size",
}
_OF_TENSOR = {
    "__init__": "construct",
    "copy": "copy",
    "copy_template": "copy_template",
    "get_axis_from_description": "axis",
    "get_out_permutation_to_dims": "permutation",
    "copy_compatible_to_dims_raw": "arranged_raw",
    "copy_transpose": "transposed",
    "sanity_check": "check",
}


def _name_of(device: str) -> str:
    """Releases differ in whether it has an index."""
    return TorchBackend.get_device(SimpleNamespace(raw_tensor=torch.empty((), device=device)))


def install() -> None:
    functions = [(shortcut, getattr(Dim, name, None)) for name, shortcut in _OF_DIM.items()]
    functions += [(shortcut, getattr(Tensor, name, None)) for name, shortcut in _OF_TENSOR.items()]
    functions += [
        ("assign_raw", Tensor.raw_tensor.fset),
        ("rank", Tensor.batch_ndim.fget),
        ("backend", Tensor._raw_backend.fget),
        ("dtype_name", TorchBackend.get_dtype_name_raw),
        ("feature_dim", Tensor.feature_dim.fget),
        ("feature_axis", Tensor.feature_dim_axis.fget),
        ("batch_axis", Tensor.batch_dim_axis.fget),
        ("device", Tensor.device.fget),
        ("common_template", Tensor.get_common_data.__func__),
        ("same_as", Dim.same_as.fget),
        ("kind", Dim.kind.fget),
        ("derivation", Dim.derived_from_op.fget),
        ("common_backend", _utils.get_backend_from_tensors),
        ("result_like", _like),
        ("is_plain", _is_plain),
        ("apply", _apply),
    ]
    parts = {"Dim": Dim, "Tensor": Tensor, "backend": TorchBackend, "batch_kind": Dim.Types.Batch, "torch": torch}
    speed_up({**parts, "like": _like, "cpu": _name_of("cpu"), "cuda": _name_of("cuda")}, functions)
