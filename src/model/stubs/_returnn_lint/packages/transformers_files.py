# The files of a pretrained model. They lie in a folder or in the local cache of the hub.
from typing import Any

import _open_files
from _data_files import is_file, read_safetensors, read_text, read_torch
from _native import is_open, is_unknown

from _returnn_lint.support import from_file, hub_cache

# The options of `from_pretrained` that say how to get the files, or how to read them.
OF_THE_HUB = {
    *("cache_dir", "force_download", "local_files_only", "token", "use_auth_token", "revision", "subfolder", "proxies"),
    *("resume_download", "trust_remote_code", "use_safetensors", "low_cpu_mem_usage", "weights_only", "variant"),
    *("ignore_mismatched_sizes", "attn_implementation", "experts_implementation", "use_flash_attention_2"),
}
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def folder_of(name: Any, options: dict[str, Any], file: str) -> Any:
    """The folder that holds this file of the model. None where there is none."""
    name, inner = str(name), options.get("subfolder") or ""
    if is_unknown(name) or is_unknown(inner):
        return None
    stored = f"{options.get('cache_dir') or hub_cache()}/models--{name.replace('/', '--')}"
    revision = options.get("revision") or "main"
    commit = read_text(f"{stored}/refs/{revision}", False)
    for top in (name, f"{stored}/snapshots/{revision if is_unknown(commit) else commit.strip()}"):
        folder = f"{top}/{inner}" if inner else top
        if is_file(f"{folder}/{file}"):
            return folder
    return None


def json_in(folder: Any, file: str) -> Any:
    text = from_file(f"the {file} of a model") if folder is None else read_text(f"{folder}/{file}", False)
    return text if is_unknown(text) else _open_files.json_in(f"{folder}/{file}", text)


def _arrays_in(path: str) -> Any:
    """The shape and the dtype of each tensor."""
    if path.endswith(".safetensors"):
        return read_safetensors(path)
    return read_torch(path, lambda shape, dtype, *rest: (shape, dtype))


def _arrays_of_shards(folder: Any, index: str) -> Any:
    listing = json_in(folder, index)
    shards: Any = None if is_open(listing) else listing.get("weight_map")
    if is_open(shards):
        return from_file("the shards of a checkpoint")
    arrays = {}
    for shard in dict.fromkeys(shards.values()):
        if is_open(found := _arrays_in(f"{folder}/{shard}")):
            return from_file("the shards of a checkpoint")
        arrays.update(found)
    return arrays


def stored_arrays(folder: Any, options: dict[str, Any]) -> Any:
    """Of the weights that `from_pretrained` takes. Unknown where they are not here."""
    is_plain = folder is not None and not {"variant", "use_safetensors", "state_dict", "gguf_file"} & {*options}
    for file in _WEIGHTS if is_plain else ():
        if is_file(f"{folder}/{file}"):
            return _arrays_in(f"{folder}/{file}")
        if is_file(f"{folder}/{file}.index.json"):
            return _arrays_of_shards(folder, f"{file}.index.json")
    return from_file("the weights of a model")


def load_sharded_checkpoint(model: Any, folder: Any, strict: Any = True, prefer_safe: Any = True) -> Any:
    from torch._checkpoints import stored_tensors

    names = [f"{file}.index.json" for file in (_WEIGHTS if prefer_safe else _WEIGHTS[::-1])]
    index = next((name for name in names if is_file(f"{folder}/{name}")), names[0])
    return model.load_state_dict(stored_tensors(f"{folder}/{index}", _arrays_of_shards(folder, index), "cpu"), strict)
