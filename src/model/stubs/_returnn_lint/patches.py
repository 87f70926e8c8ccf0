# Changes to the modules of libraries, made right after each has run. A name that a release lacks is left alone.
from typing import Any

import numpy
from _native import is_unknown

from _returnn_lint.support import (
    as_size,
    from_data,
    is_called_by_user,
    known_vars,
    mark_class,
    note_gap,
    warn_here,
)


def _join_tensors(self: Any, other: Any) -> Any:
    """What is known of a tensor that a branch leaves as one of the two."""
    if self.dtype != other.dtype or len(self._dims) != len(other._dims) or self.sparse_dim != other.sparse_dim:
        return None
    if self._raw_tensor is None or other._raw_tensor is None or any(dim not in other._dims for dim in self._dims):
        return None
    theirs = other._raw_tensor
    if self._dims != other._dims:
        theirs = theirs.permute([other._dims.index(dim) for dim in self._dims])
    raw = self._raw_tensor if from_data("a branch") else theirs
    if raw is self._raw_tensor:
        return self
    joined = self.copy_template()
    joined._raw_tensor = raw
    return joined


def _stand_in(tensor: Any, unknown: Any) -> Any:
    """For a raw tensor from code that was not followed. The dims tell its shape, so checking goes on."""
    from torch._stubs import derive

    import torch

    note_gap(unknown)
    if is_unknown(tensor.dtype) or tensor.dtype == "string":
        return unknown
    sizes = []
    for dim in tensor._dims:
        has_size = dim.size is not None or (dim.dyn_size_ext is not None and dim.dyn_size_ext._raw_tensor is not None)
        sizes.append(dim.get_dim_value() if has_size else from_data("the size of a dim"))
    return derive(sizes, unknown, dtype=getattr(torch, tensor.dtype))


class _Frames:
    """The slices along an axis whose size the data decides. One stands for all."""

    def __init__(self, frame: Any, count: Any) -> None:
        self._frame, self._count = frame, count

    def __getitem__(self, index: Any) -> Any:
        return self._frame

    def __len__(self) -> Any:
        return self._count

    def __iter__(self) -> Any:
        return (self._frame for _ in range(self._count))


def _torch_backend(module: Any) -> None:
    backend = module.TorchBackend
    unstack = backend.tensor_array_unstack

    def tensor_array_unstack(tensor: Any, *, axis: Any) -> Any:
        import returnn.frontend as rf

        count = tensor.raw_tensor.shape[tensor.dims.index(axis)] if axis in tensor.dims else 0
        return (
            _Frames(rf.gather(tensor, indices=0, axis=axis), count) if is_unknown(count) else unstack(tensor, axis=axis)
        )

    backend.tensor_array_unstack = staticmethod(tensor_array_unstack)


def _backend(module: Any) -> None:
    look_up = module.get_backend_by_raw_tensor_type

    def get_backend_by_raw_tensor_type(tensor_type: Any) -> Any:
        if is_unknown(tensor_type):
            return module.global_backend.__class__
        if getattr(tensor_type, "__name__", "") == "ndarray":
            from returnn.frontend._numpy_backend import NumpyBackend

            return NumpyBackend
        # RETURNN comes to the same end, by way of module names that are not known here.
        if tensor_type in (type(None), tuple, list, dict) or getattr(tensor_type, "__name__", "") == "Dim":
            raise TypeError(f"a '{tensor_type.__name__}' stands where a tensor is needed")
        return look_up(tensor_type)

    module.get_backend_by_raw_tensor_type = get_backend_by_raw_tensor_type


def _tensor(module: Any) -> None:
    mark_class(module.Tensor, "sealed")
    module.Tensor.__join__ = _join_tensors
    checked = module.Tensor.raw_tensor

    def assign(self: Any, value: Any) -> None:
        if is_unknown(value):
            self._raw_tensor = _stand_in(self, value)
        else:
            checked.fset(self, value)

    assign.__wrapped__ = checked.fset  # type: ignore[attr-defined]
    module.Tensor.raw_tensor = property(checked.fget, assign)
    own_truth = getattr(module.Tensor, "__bool__", lambda self: True)

    def __bool__(self: Any) -> Any:
        truth = own_truth(self)
        # Of any other tensor, the code may only ask whether it is there.
        if truth is True and is_called_by_user() and not self._dims and self.dtype == "bool":
            message = "this condition is always true: a Tensor counts as true, whatever it holds"
            warn_here("model-error", message, "test its raw_tensor, or use rf.cond()")
        return truth

    module.Tensor.__bool__ = __bool__


def _dim(module: Any) -> None:
    construct = module.Dim.__init__
    unsized: dict[str, Any] = {}

    def __init__(self: Any, dimension: Any, **options: Any) -> None:
        size = as_size(dimension)
        if not is_unknown(size):
            construct(self, size, **options)
            return
        # Two unknown numbers are not known to be equal. So the size is no capacity, and no way to tell dims apart.
        is_by_name = options.pop("auto_generated", False)
        construct(self, size, **options)
        self.capacity = options.get("capacity")
        if is_by_name and not is_unknown(self.name) and (twin := unsized.setdefault(self.name, self)) is not self:
            self._make_extra().same_as = twin

    def __unfollowed__(self: Any, unknown: Any) -> None:
        """The call may have given it its lengths."""
        if (
            self.size is None
            and not self.special
            and (self.dyn_size_ext is None or self.dyn_size_ext._raw_tensor is None)
        ):
            self.dyn_size_ext = unknown

    module.Dim.__init__ = __init__
    module.Dim.__unfollowed__ = __unfollowed__
    vocab: Any = getattr(module.Dim, "vocab", None)
    if vocab is not None:

        def set_vocab(self: Any, value: Any) -> None:
            if (
                not is_unknown(value)
                and value is not None
                and is_unknown(value.num_labels)
                and self.dimension is not None
            ):
                value.num_labels = self.dimension
            vocab.fset(self, value)

        module.Dim.vocab = property(vocab.fget, set_vocab)
    mark_class(module.Dim, "sealed")
    for base in module.Dim.__bases__:
        mark_class(base, "keeps_changes")


def _module(module: Any) -> None:
    def join(self: Any, other: Any) -> Any:
        from torch.nn._joining import join_modules

        return join_modules(self, other)

    mark_class(module.Module, "watched")
    module.Module.__join__ = join
    _skip_unknown_parts(module)


def _skip_unknown_parts(module: Any) -> None:
    """An unknown attribute is taken for no part of a module. If it is one, that shows where it is called."""
    module.vars = known_vars


def _mel(module: Any) -> None:
    def matrix(*, fft_size: int, nr_of_filters: int, **frequencies: Any) -> Any:
        from torch._arrays import empty_array

        return empty_array([fft_size // 2 + 1, nr_of_filters], "float32")

    module._mel_filter_bank_matrix_np = matrix


def _types(module: Any) -> None:
    # Annotations are not evaluated, but a tensor's operators read the members of this one.
    class RawTensorTypes:
        __args__ = (int, float, complex, numpy.number, numpy.ndarray, bool, str)

    module.RawTensorTypes = RawTensorTypes


def _product(factors: Any) -> Any:
    """RETURNN's learns of an empty shape through an exception, which is slow here."""
    total, is_first = 1, True
    for factor in factors:
        total = factor if is_first else total * factor
        is_first = False
    return total


def _basic(module: Any) -> None:
    module.prod = _product
    module.get_fwd_compat_kwargs = lambda: {"__fwd_compat_random_arg": None}
    module.describe_torch_version = module.describe_returnn_version = module.get_cpu_model_name = lambda: ""
    module.model_epoch_from_filename = _epoch_in
    module.should_write_to_disk = lambda config: True


def _epoch_in(filename: str) -> Any:
    """RETURNN's also follows links."""
    last = filename.removesuffix(".pt").rsplit(".", 1)[-1]
    return int(last) if last.isdigit() else None


def _array(module: Any) -> None:
    convert = module.convert_to_tensor

    def convert_to_tensor(value: Any, **options: Any) -> Any:
        dims = options.get("dims")
        if not is_unknown(value) or is_unknown(dims) or dims is None:
            return convert(value, **options)
        labels = options.get("sparse_dim")
        dtype = options.get("dtype") or (from_data("the dtype of an array") if labels is None else "int32")
        return module.Tensor("const", dims, dtype, sparse_dim=labels, raw_tensor=value)

    convert_to_tensor.__wrapped__ = convert  # type: ignore[attr-defined]
    module.convert_to_tensor = convert_to_tensor


def _parameter(module: Any) -> None:
    """Drawing the first values takes a third of a model's construction, and tells nothing."""
    initial = module.Parameter.initial

    def set_initial(self: Any, value: Any) -> None:
        from returnn.frontend.init import VarianceScaling

        is_drawn = not is_unknown(value) and isinstance(value, VarianceScaling)
        is_drawn = is_drawn and type(value).__call__ is VarianceScaling.__call__
        if is_drawn or (not is_unknown(value) and (value is None or type(value) is float) and self.dtype == "float32"):
            self._initial = value
        else:
            initial.fset(self, value)

    module.Parameter.initial = property(initial.fget, set_initial)


def _vocabulary(module: Any) -> None:
    from _returnn_lint.vocabularies import allow_absent_files

    allow_absent_files(module)


def _updater(module: Any) -> None:
    import torch.optim

    # The stubs of the optimizers list their options in a table, and not as parameters.
    own_options = module._get_class_init_kwargs
    module._get_class_init_kwargs = lambda cls: [*own_options(cls), *torch.optim._listed_options(cls)]
    module._OptimizerClassesDict.update(torch.optim._by_name())
    module._OptimizerClassesDictInitialized = True


def _mini_context(module: Any) -> None:
    from _returnn_lint.mini_losses import check_loss

    mark = module.RunCtx.mark_as_loss

    def mark_as_loss(
        self: Any, loss: Any, name: str, *, scale: Any = 1.0, inv_norm_factor: Any = None, **more: Any
    ) -> None:
        check_loss(self, loss, name, scale, inv_norm_factor)
        mark(self, loss, name, scale=scale, inv_norm_factor=inv_norm_factor, **more)

    module.RunCtx.mark_as_loss = mark_as_loss


def _einops(module: Any) -> None:
    """It would ask which frameworks have been imported."""
    backend = module.TorchBackend()
    module.get_backend = lambda tensor: backend


_PATCHES = {
    "einops._backends": _einops,
    "returnn.torch.frontend._backend": _torch_backend,
    "returnn.frontend.array_": _array,
    "returnn.frontend.parameter": _parameter,
    "returnn.tensor.tensor": _tensor,
    "returnn.tensor.dim": _dim,
    "returnn.frontend.module": _module,
    "returnn.frontend._backend": _backend,
    "returnn.frontend.types": _types,
    "returnn.frontend.audio.mel": _mel,
    "returnn.util.basic": _basic,
    "returnn.torch.frontend.bridge": _skip_unknown_parts,
    "returnn.datasets.util.vocabulary": _vocabulary,
    "returnn.torch.updater": _updater,
    "returnn.torch.context": _mini_context,
}
_ENGINE = tuple(
    "returnn." + name
    for name in ("engine", "learning_rate_control", "torch.engine", "torch.updater", "torch.distributed", "torch.data")
)


def adapt(name: str, module: Any) -> None:
    if name in _PATCHES:
        _PATCHES[name](module)
    if name.startswith(_ENGINE):
        from _returnn_lint.boundary import isolate

        isolate(module)
    # Each of RETURNN's own GPU kernels has a fallback in plain PyTorch, with the same result.
    if name.startswith("returnn.torch.util.") and "is_available" in vars(module):
        module.is_available = lambda: False
