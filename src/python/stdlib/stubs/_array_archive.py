# What `numpy.load` gives for an .npz file.
from collections.abc import Mapping
from typing import Any

from _data_files import unread
from _native import is_unknown, refuse_name


class NpzFile(Mapping):  # type: ignore[type-arg]
    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays
        self.files = list(arrays)

    def __getitem__(self, key: Any) -> Any:
        name = key.removesuffix(".npy") if isinstance(key, str) else key
        if not is_unknown(name) and name not in self._arrays:
            refuse_name("KeyError", f"the archive has no array '{name}'", str(name), self.files)
        return self._arrays[name]

    def __iter__(self) -> Any:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: Any) -> None:
        pass

    def close(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name not in ("f", "zip", "fid", "allow_pickle"):
            raise AttributeError(f"an archive of arrays has no attribute '{name}'; take one of its arrays by name")
        return unread("a file")
