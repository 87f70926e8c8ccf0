# Configs for PyTorch import dims from here too, and RETURNN's dims ask it about TensorFlow's loops.
from typing import Any

from returnn.tensor import Dim, Tensor, batch_dim, single_step_dim

__all__ = ["Dim", "Tensor", "batch_dim", "single_step_dim"]

Data = Tensor
DimensionTag = Dim


def SpatialDim(description: str, dimension: Any = None, **options: Any) -> Any:
    return Dim(kind=Dim.Types.Spatial, description=description, dimension=dimension, **options)


def FeatureDim(description: str, dimension: Any, **options: Any) -> Any:
    return Dim(kind=Dim.Types.Feature, description=description, dimension=dimension, **options)


class ControlFlowContext:
    """PyTorch runs eagerly, so every context is None."""

    @staticmethod
    def is_parent_or_same(parent: Any, child: Any) -> bool:
        return True

    @staticmethod
    def abs_ctx_stack_with_root(context: Any) -> list[Any]:
        return [None]
