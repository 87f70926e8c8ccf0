# Watches the engine load its checkpoints, so that what goes wrong can be said in terms of the config.
import os
from typing import Any

from _data_files import is_missing
from _native import is_open, is_unknown
from torch._checkpoint_words import (
    checkpoint_name,
    grouped,
    lacking_weights,
    listed,
    missing_groups,
    twin_of,
    twin_words,
)
from torch._checkpoints import shape_of, sources, state_of, stored_tensors, watchers

from _returnn_lint.common import Stop, is_set, option, surely
from _returnn_lint.support import from_file, note_option, note_stage, refuse, warn

_RULE = "checkpoint-mismatch"
_PRELOAD = "preload_from_files"
_CUSTOM = "custom_missing_load_func"


def _checking_shapes(find: Any) -> Any:
    def checked(**arguments: Any) -> Any:
        found = find(**arguments)
        given, wanted = shape_of(found), list(arguments.get("shape", ()))
        if "shape" in arguments and given is not None and None not in given and surely(list(given) != wanted):
            message = f"{_CUSTOM} gives a tensor of shape {list(given)} for '{arguments['name']}', which has {wanted}"
            refuse(_RULE, message, "return None for a parameter that it does not provide", [(find, "it is this one")])
        return found

    return checked


class _Entry(dict):  # type: ignore[type-arg]
    """One of `preload_from_files`. The engine asks for its file name only if it loads that."""

    loading: Any

    def __contains__(self, key: Any) -> bool:
        if key == "filename" and not super().__contains__(key):
            note_option(_PRELOAD)
            refuse("invalid-global", f"an entry of {_PRELOAD} has no 'filename'", "add the path of its checkpoint")
        return super().__contains__(key)

    def __getitem__(self, key: str) -> Any:
        if key == "filename":
            self.loading.entry = self
            if is_unknown(super().__getitem__(key)):  # Such as a checkpoint object of Sisyphus.
                return "unknown.pt"
        return super().__getitem__(key)


class _Load:
    """One checkpoint that the engine has turned to."""

    def __init__(self, path: Any, entry: Any, training: Any) -> None:
        self.path = path
        self.entry = entry
        self.options = {} if entry is None else entry
        self.prefix = self.options.get("prefix") or ""
        self.subject = checkpoint_name(path) if training is None else f"the checkpoint that {training} will write"
        self.is_predicted = training is not None
        self.content: Any = None
        self.state: Any = None  # What the model was given, where all its keys are known.

    def option(self) -> str:
        names = ("load", "import_model_train_epoch1", "load_epoch", "model") if self.entry is None else (_PRELOAD,)
        return next((name for name in names if is_set(name)), "model")

    def refuse(self, message: str, advice: str, key: str = "filename") -> None:
        note_option(self.option())
        refuse(_RULE, message, advice, [(self.options[key], "it is given here")] if key in self.options else [])


class Loading:
    """Stands around the engine's `_load_model`."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.loads: list[_Load] = []
        self.entry: Any = None
        self.current: Any = None
        self.is_exact = True

    def _entries(self) -> Any:
        """What the engine gets as `preload_from_files`."""
        written = option(_PRELOAD)
        if is_open(written) or any(is_open(each) for each in written.values()):
            return written
        entries = {name: _Entry(each) for name, each in written.items()}
        for entry in entries.values():
            entry.loading = self
            if surely(callable(entry.get(_CUSTOM))):
                entry[_CUSTOM] = _checking_shapes(entry[_CUSTOM])
        return entries

    def watch(self, engine: Any, replaced_options: dict[str, Any]) -> None:
        if is_set(_PRELOAD):
            replaced_options[_PRELOAD] = self._entries()
        elif (
            not self.driver.is_training and not is_set("load") and any(not path for path, *_ in self.driver.predictions)
        ):
            replaced_options["load"] = "predicted.pt"
        load_model = engine._load_model

        def watched_load(*args: Any, **kwargs: Any) -> Any:
            with self:
                return load_model(*args, **kwargs)

        engine._load_model = watched_load

    # What torch._checkpoints tells.

    def reading(self, path: Any) -> Any:
        entry, self.entry = self.entry, None
        is_main = not self.driver.has_called_get_model
        prediction = self._prediction_for(
            path, is_main or (entry is not None and not self.loads and self._has_one_entry())
        )
        self.current = _Load(path, entry, prediction and prediction[1]) if is_main or entry is not None else None
        if self.current is not None:
            self.loads.append(self.current)
            note_option(self.current.option())
        return prediction and self._predicted(path, prediction[2])

    def has_read(self, content: Any) -> None:
        if self.current is not None:
            self.current.content = content

    def loading(self, state: Any, is_exact: bool) -> None:
        if self.loads and self.driver.model is not None:
            self.loads[-1].state = state
            self.is_exact = self.is_exact and is_exact
            note_option(self.loads[-1].option())

    def _has_one_entry(self) -> bool:
        return len(option(_PRELOAD)) == 1

    def _prediction_for(self, path: Any, is_main: bool) -> Any:
        whole = os.path.abspath(path)
        for prediction in self.driver.predictions:
            if is_main if not prediction[0] else surely(whole in (prediction[0], prediction[0] + ".pt")):
                return prediction
        return None

    def _predicted(self, path: Any, tensors: dict[str, Any]) -> Any:
        moment = int(from_file("the epoch of a checkpoint"))
        return {"model": stored_tensors(path, tensors, self.driver.device), "epoch": moment, "step": moment}

    # The verdict.

    def __enter__(self) -> None:
        watchers.append(self)

    def __exit__(self, kind: Any, exception: Any, trace: Any) -> None:
        watchers.clear()
        if kind is None and not self.loads and is_set(_PRELOAD):
            note_stage("checkpoints", "", "checked" if not is_open(option(_PRELOAD)) else "partly")
        if kind is Stop or not self.loads:
            return
        for load in self.loads:
            if not load.is_predicted and load.option() != "model" and is_missing(load.path):
                message = f"{load.subject} is not there, although its folder is"
                warn(load.option(), "missing-file", message, "check the epoch, and whether it was cleaned up")
        if kind is not None:
            note_stage("checkpoints", "", "partly")
        if kind is not None and self._may_lack_unknown_part(self.loads[-1]):
            raise Stop
        if kind is KeyError:
            self._explain_key(self.loads[-1], exception.args[0])
        elif kind is None:
            self._review()
        elif kind is Exception or (kind is AssertionError and _CUSTOM not in self.loads[-1].options):
            self._explain_stop()

    def _own_state(self) -> Any:
        model = self.driver.engine_model()
        return {} if is_unknown(model) or model is None else state_of(model)[0]

    def _may_lack_unknown_part(self, load: _Load) -> Any:
        """The engine then misses parameters that the real model has."""
        if self.driver.model is None or is_unknown(load.prefix) or not load.prefix:
            return False
        return self.driver._has_unknown_parts() and not any(name.startswith(load.prefix) for name in self._own_state())

    def _explain_key(self, load: _Load, key: Any) -> None:
        if is_unknown(key) or is_open(load.content) or load.state is not None:
            return
        if key not in load.content and key in (load.options.get("checkpoint_key", "model"), "epoch", "step"):
            entries = listed([str(name) for name in load.content])
            advice = "set 'checkpoint_key' to the entry with the weights, or to None where they stand at the top"
            message = f"{load.subject} has no entry '{key}', but {entries}"
            load.refuse(message, advice if load.entry is not None else "", "checkpoint_key")
        elif surely(key in load.options.get("var_name_mapping", {}).values()):
            advice = "it maps the model's names to the checkpoint's, which have the prefix before them by then"
            load.refuse(f"var_name_mapping names '{key}', which {load.subject} lacks", advice, "var_name_mapping")

    def _unloaded(self, load: _Load, own: dict[str, Any]) -> list[str]:
        return [
            name
            for name, tensor in own.items()
            if name.startswith(load.prefix) and tensor not in sources and not name.endswith("num_batches_tracked")
        ]

    def _prefix_fault(self, load: _Load, own: dict[str, Any]) -> Any:
        """A message and an advice where the prefix keeps all weights from their places, which takes no file to see."""
        prefix = load.prefix
        if is_unknown(prefix) or not prefix or not own or not self.is_exact:
            return None
        covered = [name for name in own if name.startswith(prefix)]
        if not covered and self._may_lack_unknown_part(load):
            return None
        if not covered:
            inner = next((name.split("." + prefix)[0] for name in own if "." + prefix in name), None)
            advice = f"the model's parts are {listed(list(grouped(list(own), [])))}"
            message = f"no parameter of the model starts with the prefix '{prefix}'"
            return message, advice if inner is None else f"did you mean '{inner}.{prefix}'?"
        is_unused = load.state is None or not any(name in load.state for name in covered)
        is_renamed = "var_name_mapping" in load.options or _CUSTOM in load.options
        if is_unused and not is_renamed and all(name.startswith(prefix + ".") for name in covered):
            message = f"the prefix '{prefix}' lacks its dot, so {load.subject} gives nothing to '{covered[0]}'"
            return message, f"write '{prefix}.'"
        return None

    def _explain_stop(self) -> None:
        own, last = self._own_state(), self.loads[-1]
        if (fault := self._prefix_fault(last, own)) is not None:
            last.refuse(fault[0], fault[1], "prefix")
        for load in self.loads:
            if load.state is None or is_unknown(load.prefix):
                continue
            gives_nothing = load is last and not any(name in own for name in load.state)
            if (missing := self._unloaded(load, own)) and (gives_nothing or not load.options.get("ignore_missing")):
                spare = {name: tensor for name, tensor in load.state.items() if name not in own}
                message, renamed = lacking_weights(load.subject, own, spare, missing)
                load.refuse(message, self._advice(load, renamed, missing))

    def _advice(self, load: _Load, renamed: Any, missing: list[str]) -> str:
        if renamed is None and load.entry is None:
            return "load the checkpoint of this model, or use preload_from_files with ignore_missing"
        if renamed is None:
            return "give the part that it is meant for as 'prefix', or set 'ignore_missing' to leave the rest random"
        new, old = renamed
        if not old:
            return f"load it through preload_from_files, with the prefix '{new}.'"
        name = next(each for each in missing if each == new or each.startswith(new + "."))
        mapping = f"var_name_mapping = {{'{name}': '{old + name[len(new) :]}', ...}}"
        return f"rename it back, or {'add' if load.entry is not None else 'use preload_from_files with'} {mapping}"

    def _review(self) -> None:
        """The engine goes on, but perhaps without weights that were meant for it."""
        own = self._own_state()
        for load in self.loads:
            if (fault := self._prefix_fault(load, own)) is not None:
                if not load.options.get("ignore_missing") and any(name.startswith(load.prefix) for name in own):
                    load.refuse(fault[0], fault[1], "prefix")
                warn(load.option(), _RULE, *fault)
            elif load.state is not None and not is_unknown(load.prefix):
                self._look_for_twins(load, own)
        is_whole = self.is_exact and all(load.state is not None for load in self.loads)
        note_stage("checkpoints", "", "checked" if surely(is_whole) else "partly")

    def _look_for_twins(self, load: _Load, own: dict[str, Any]) -> None:
        spare = {name: tensor for name, tensor in load.state.items() if name not in own}
        missing = self._unloaded(load, own) if spare else []
        for group, names in missing_groups(own, missing).items() if missing else ():
            # Norms and biases have equal shapes by chance.
            has_matrix = any(len(shape_of(own[name]) or ()) > 1 for name in names)
            if has_matrix and (twin := twin_of(group, names, own, spare)) is not None:
                advice = self._advice(load, (group, twin), names)
                if twin and load.entry is not None:
                    advice += f"; if it is meant to start anew, add '{twin}.' to ignore_params_prefixes"
                warn(
                    load.option(),
                    _RULE,
                    f"'{group}' stays random: {load.subject} lacks it, but {twin_words(group, twin)}",
                    advice,
                )
                return
