# OpenAI's Whisper. Its model is read, and what decodes or downloads is not.
import importlib
from typing import Any

from _data_files import is_file
from _native import is_unknown, unknown

import torch

_SAMPLES, _HOP = 480_000, 160
_CONSTANTS = {
    "SAMPLE_RATE": 16_000,
    "N_FFT": 400,
    "HOP_LENGTH": _HOP,
    "N_SAMPLES": _SAMPLES,
    "N_FRAMES": _SAMPLES // _HOP,
}


# The width, the heads and the blocks of the published models, whose files are fixed by checksums.
_SIZES = {
    "tiny": (384, 6, 4),
    "base": (512, 8, 6),
    "small": (768, 12, 12),
    "medium": (1024, 16, 24),
    **dict.fromkeys(("large-v1", "large-v2", "large-v3", "large-v3-turbo", "turbo"), (1280, 20, 32)),
}


def _published_dims(name: str) -> dict[str, int]:
    width, heads, blocks = _SIZES[name.removesuffix(".en")]
    is_third = name.endswith(("v3", "turbo"))
    return {
        "n_mels": 128 if is_third else 80,
        "n_vocab": 51866 if is_third else 51864 if name.endswith(".en") else 51865,
        **{"n_audio_ctx": 1500, "n_audio_state": width, "n_audio_head": heads, "n_audio_layer": blocks},
        **{"n_text_ctx": 448, "n_text_state": width, "n_text_head": heads},
        "n_text_layer": 4 if name.endswith("turbo") else blocks,
    }


def load_model(name: Any, device: Any = None, download_root: Any = None, in_memory: bool = False) -> Any:
    from torch._checkpoints import sources

    source = importlib.import_module("whisper.model")
    if not is_unknown(name) and str(name).removesuffix(".en") in _SIZES:
        model = source.Whisper(source.ModelDimensions(**_published_dims(name)))
        sources.update(dict.fromkeys(model.parameters(), name))
    else:
        checkpoint = torch.load(name, "cpu")
        if is_unknown(checkpoint):
            return unknown("a model of Whisper that was not found")
        model = source.Whisper(source.ModelDimensions(**checkpoint["dims"]))
        model.load_state_dict(checkpoint["model_state_dict"])
    return model if device is None else model.to(device)


def log_mel_spectrogram(audio: Any, n_mels: int = 80, padding: int = 0, device: Any = None) -> Any:
    if is_unknown(audio) or not isinstance(audio, torch.Tensor):
        return unknown("the features of a file or an array")
    sound = audio if device is None else audio.to(device)
    return sound.new_empty([*sound.shape[:-1], n_mels, (sound.shape[-1] + padding) // _HOP])


def pad_or_trim(array: Any, length: int = _SAMPLES, *, axis: int = -1) -> Any:
    if is_unknown(array) or not isinstance(array, torch.Tensor):
        return unknown("pad_or_trim() of an array")
    from torch._stubs import derive

    sizes = list(array.shape)
    sizes[axis] = length
    return derive(sizes, array)


_NAMES = {**_CONSTANTS, **{each.__name__: each for each in (load_model, log_mel_spectrogram, pad_or_trim)}}


def _member(module: str, name: str) -> Any:
    if module == "whisper" and name in ("audio", "model"):
        return importlib.import_module("whisper." + name)
    if module == "whisper" and name in ("Whisper", "ModelDimensions"):
        return getattr(importlib.import_module("whisper.model"), name)
    return _NAMES[name] if name in _NAMES else unknown(f"'{module}.{name}'")


def module(name: str, folder: str, read: Any, stand_in: Any) -> Any:
    # Another package may have this name.
    if name == "whisper.model" or not is_file(folder + "/transcribe.py"):
        return read()
    return stand_in(lambda member: _member(name, member))
