# Which modules of transformers are read, and where its lazy imports lead.
import importlib
from typing import Any

from _data_files import is_file, names_in, read_text
from _native import is_unknown, planted_modules, unknown

from _returnn_lint.packages import transformers_machinery, transformers_patches

# Besides the models' own files. Classes are looked for in this order.
_READ = [
    "modeling_utils",
    "configuration_utils",
    "cache_utils",
    "modeling_outputs",
    "utils.generic",
    "pytorch_utils",
    "activations",
    "modeling_layers",
    "masking_utils",
    "modeling_attn_mask_utils",
    "modeling_rope_utils",
    "loss.loss_utils",
    "loss.loss_ctc",
    "utils.output_capturing",
    "backbone_utils",
    "utils.backbone_utils",
    "vision_utils",
    "integrations.heterogeneity.configuration_utils",
    "integrations.sdpa_attention",
    "utils.type_validators",
    "models.auto.auto_mappings",
]
_MODEL_FILES = ("configuration_", "modeling_")
_AROUND_MODELS = (
    "tokenization_",
    "processing_",
    "feature_extraction_",
    "image_processing_",
    "video_processing_",
    "generation_",
)
# What a package hands on from its modules.
_HANDED_ON = {
    "": _READ[:6],
    "utils": ["utils.generic", "utils.backbone_utils"],
    "file_utils": ["utils.generic"],
    "integrations.heterogeneity": ["integrations.heterogeneity.configuration_utils"],
    "models.auto": ["models.auto.configuration_auto", "models.auto.modeling_auto"],
}


class _Installation:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._texts: dict[str, Any] = {}

    def path(self, module: str) -> str:
        return f"{self.folder}/{module.replace('.', '/')}"

    def has(self, module: str) -> bool:
        return bool(is_file(self.path(module) + ".py") or is_file(self.path(module) + "/__init__.py"))

    def defines(self, module: str, name: str) -> bool:
        if module not in self._texts:
            self._texts[module] = read_text(self.path(module) + ".py", False)
        text = self._texts[module]
        starts = (f"\nclass {name}(", f"\nclass {name}:", f"\ndef {name}(", f"\n{name} = ", f"\n{name}: ")
        return not is_unknown(text) and any(start in text for start in starts)

    def version(self) -> Any:
        return read_text(self.folder + "/__init__.py", False).split('__version__ = "')[1].split('"')[0]

    def model_files(self, family: str, name: str) -> list[str]:
        kind = _MODEL_FILES[0] if name.endswith("Config") else _MODEL_FILES[1]
        files = [file for file in names_in(self.path(f"models.{family}"), kind) if file.endswith(".py")]
        return [f"models.{family}.{file[:-3]}" for file in files if "_tf_" not in file and "_flax_" not in file]

    def families_of(self, name: str) -> Any:
        """`Wav2Vec2BertModel` lies in `wav2vec2_bert`, or else in `wav2vec2`."""
        word = name.lower().replace("_", "")
        for shelf in ("", "deprecated."):
            folders = names_in(self.path("models." + shelf), word[:1])
            fitting = [each for each in folders if word.startswith((each.replace("_", ""), each.replace("_to_", "2")))]
            yield from (shelf + each for each in sorted(fitting, key=len, reverse=True))

    def homes_of(self, package: str, name: str) -> Any:
        """The modules that may define a name which the package hands on."""
        parts = package.split(".")
        if package == "" and name.startswith("Auto"):
            yield from _HANDED_ON["models.auto"]
        elif package == "":
            for family in self.families_of(name):
                yield from self.model_files(family, name)
        elif parts[0] == "models" and len(parts) == 2 + ("deprecated" in parts) and parts[1] != "auto":
            yield from self.model_files(package.removeprefix("models."), name)
        yield from _HANDED_ON.get(package, ())

    def member(self, package: str, name: str) -> Any:
        if name == "__version__":
            return self.version()
        if (stand_in := transformers_machinery.stand_in_for(package, name)) is not None:
            return stand_in
        inner = f"{package}.{name}" if package else name
        if name == name.lower() and self.has(inner):
            return importlib.import_module("transformers." + inner)
        for home in self.homes_of(package, name):
            if self.defines(home, name):
                return getattr(importlib.import_module("transformers." + home), name)
        return unknown(f"'transformers.{inner}'")


_installations: dict[str, _Installation] = {}


def source_of_tokenizer(name: str) -> Any:
    """The text from its class statement on. Empty where it is not found."""
    for installation in _installations.values():
        for family in installation.families_of(name):
            text = read_text(installation.path(f"models.{family}.tokenization_{family}") + ".py", False)
            if not is_unknown(text) and f"\nclass {name}(" in text:
                return text.partition(f"\nclass {name}(")[2].partition("\nclass ")[0]
    return ""


def _is_read(module: str) -> bool:
    parts = module.replace(".deprecated.", ".").split(".")
    if parts[0] != "models" or len(parts) < 3:
        return module in _READ
    return (
        parts[-1].startswith(_MODEL_FILES)
        or module in _READ
        or (parts[1] != "auto" and not parts[-1].startswith(_AROUND_MODELS))
    )


def _not_installed(name: str) -> Any:
    raise ImportError(name)


def _without_apex(read: Any, stand_in: Any) -> Any:
    """T5 and its kin take a norm from apex where that is installed. Their own has the same shapes."""
    planted = planted_modules()
    names = [name for name in ("apex", "apex.normalization") if name not in planted]
    planted.update({name: stand_in(_not_installed) for name in names})
    found = read()
    for name in names:
        del planted[name]
    return found


def module(name: str, folder: str, read: Any, stand_in: Any) -> Any:
    inner = name.removeprefix("transformers").removeprefix(".")
    installation = _installations.setdefault(folder, _Installation(folder))
    if not _is_read(inner):
        return stand_in(lambda member: installation.member(inner, member))
    found = _without_apex(read, stand_in)
    if not is_unknown(found):
        transformers_patches.adapt(inner, found)
    return found
