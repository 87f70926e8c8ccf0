# Names the functions of RETURNN that TensorShortcuts speeds up. scripts/generate_mirrored_functions.py lists them too.
from types import SimpleNamespace
from typing import Any

from returnn.frontend import Module, Parameter, _utils
from returnn.tensor import Dim, Tensor
from returnn.torch.frontend import TorchBackend

import torch
from _returnn_lint.operators import _apply, _is_plain, _like
from _returnn_lint.support import speed_up


def _name_of(device: str) -> str:
    """Releases differ in whether it has an index."""
    return TorchBackend.get_device(SimpleNamespace(raw_tensor=torch.empty((), device=device)))


def install() -> None:
    def of(owner: type, *names: str) -> list[Any]:
        """Those of the methods that this release has. For a property, its getter."""
        members = [getattr(owner, name) for name in names if hasattr(owner, name)]
        return [each.fget if isinstance(each, property) else getattr(each, "__func__", each) for each in members]

    equal = of(Dim, "__eq__", "_eq_simple", "is_equal")
    functions = {
        # Most shortcuts compare dims or make tensors.
        "relied_on": [*equal, *of(Dim, "same_as", "kind"), Tensor.__init__, Tensor.raw_tensor.fset.__wrapped__],
        "equal": equal,
        "not_equal": of(Dim, "__ne__", "_ne_simple"),
        "hash": of(Dim, "__hash__"),
        "is_batch": of(Dim, "is_batch_dim"),
        "static_size": of(Dim, "get_dim_value"),
        "same_as": of(Dim, "same_as"),
        "kind": of(Dim, "kind"),
        "derivation": of(Dim, "derived_from_op"),
        "construct": of(Tensor, "__init__"),
        "copy": of(Tensor, "copy"),
        "copy_template": of(Tensor, "copy_template"),
        "axis": of(Tensor, "get_axis_from_description"),
        "permutation": of(Tensor, "get_out_permutation_to_dims"),
        "arranged_raw": of(Tensor, "copy_compatible_to_dims_raw"),
        "transposed": of(Tensor, "copy_transpose"),
        "check": of(Tensor, "sanity_check"),
        "assign_raw": [Tensor.raw_tensor.fset],
        "rank": of(Tensor, "batch_ndim"),
        "backend": of(Tensor, "_raw_backend"),
        "feature_dim": of(Tensor, "feature_dim"),
        "feature_axis": of(Tensor, "feature_dim_axis"),
        "batch_axis": of(Tensor, "batch_dim_axis"),
        "device": of(Tensor, "device"),
        "common_template": of(Tensor, "get_common_data"),
        "dtype_name": of(TorchBackend, "get_dtype_name_raw"),
        "common_backend": [_utils.get_backend_from_tensors],
        "named_modules": of(Module, "named_modules"),
        "named_parameters": of(Module, "named_parameters"),
        "result_like": [_like],
        "is_plain": [_is_plain],
        "apply": [_apply],
    }
    parts = {"Dim": Dim, "Tensor": Tensor, "backend": TorchBackend, "batch_kind": Dim.Types.Batch, "torch": torch}
    parts.update(Module=Module, Parameter=Parameter)
    speed_up({**parts, "like": _like, "cpu": _name_of("cpu"), "cuda": _name_of("cuda")}, functions)
