# The dtypes and schemes of quantization. They serve as options, and no tensor has them.
class _Name:
    is_floating_point = is_complex = False

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return "torch." + self._name

    def __deepcopy__(self, memo: object) -> "_Name":
        return self


qint8 = _Name("qint8")
quint8 = _Name("quint8")
qint32 = _Name("qint32")
per_tensor_affine = _Name("per_tensor_affine")
per_tensor_symmetric = _Name("per_tensor_symmetric")
per_channel_affine = _Name("per_channel_affine")
per_channel_symmetric = _Name("per_channel_symmetric")
