# Takes a job through its engine: the user's own, or a small one with the same entry points.
from typing import Any

from _native import is_unknown
from returnn.config import get_global_config

import torch
from _returnn_lint import datasets, epoch_checks, loading
from _returnn_lint.batches import Batch
from _returnn_lint.boundary import Options
from _returnn_lint.common import Stop, is_set, option, surely, watched
from _returnn_lint.support import (
    call_at,
    is_complete,
    note_circumstance,
    note_loss,
    note_marked_loss,
    note_option,
    note_stage,
    plain,
    reach_step,
    refuse,
    require_known,
    unknown_callee,
)

# The method that rnn.py calls for a task.
_TASK_METHODS = {"search": "search", "compute_priors": "compute_priors", "analyze": "analyze"}
# What only watches a job, or reacts to its numbers and its hardware.
_SWITCHED_OFF = (
    "stop_on_nonfinite_train_score torch_profile use_tensorboard debug_shell_before_train_loop torch_log_memory_usage "
    "forward_auto_split_batch_on_oom calculate_exp_loss"
)
# One process stands for all. These attributes of an engine would lead its step through others.
_DETOURS = (
    "_hot_reloader _graph_capture _graph_capture_opts _ddp_pt_model _torch_distributed_ctx _use_torch_distributed"
)
_CHECKPOINT_OPTIONS = ("load", "load_epoch", "import_model_train_epoch1", "preload_from_files")


def _chosen_device() -> str:
    """A job gets a GPU unless it asks for the CPU."""
    name = get_global_config().value("device", None)
    return "cpu" if is_unknown(name) or name == "cpu" else "cuda"


class BaseDriver:
    """The linter calls the methods without an underscore. Those that prepare say whether the next may follow."""

    engine: Any
    model: Any = None
    torch_model: Any
    batch: Batch
    hooks: tuple[str, ...]
    # Options of datasets whose function the constructor calls, so that a worker gets only its result.
    resolved_options: tuple[str, ...] = ()

    def __init__(self, task: str, is_task_given: bool) -> None:
        self.task = task
        self.is_task_given = is_task_given
        self.is_training = task == "train"
        self.is_export = task == "onnx-export"
        is_forward = task in ("forward", "search", "onnx-export")
        self.step_name = "train_step" if self.is_training else "forward_step" if is_forward else None
        self.device = "cpu" if self.is_export else _chosen_device()
        self.has_called_get_model = False
        self.loaders: dict[Any, Any] = {}
        self.predictions: list[Any] = []

    # What differs between the engines.

    def _engine_class(self, is_own: bool) -> Any:
        raise NotImplementedError

    def _replaced_options(self) -> dict[str, Any]:
        raise NotImplementedError

    def _initialise(self) -> None:
        raise NotImplementedError

    def _dataset_options(self) -> list[str]:
        raise NotImplementedError

    def engine_model(self) -> Any:
        raise NotImplementedError

    def _accept_model(self, model: Any) -> None:
        raise NotImplementedError

    def _set_moment(self, epoch: int, step: int) -> None:
        raise NotImplementedError

    def raw_batch(self, dataset: Any) -> Any:
        raise NotImplementedError

    def _step(self, step: Any, **arguments: Any) -> None:
        raise NotImplementedError

    def _forward(self) -> None:
        raise NotImplementedError

    def start_worker(self) -> None:
        """What the engine does for the worker of a data loader, besides sending it the dataset."""

    def _end_last_epoch(self, epoch: int, step: int) -> None:
        """Whatever an epoch's end leaves for the code that follows it."""

    # The set-up.

    def expect_checkpoint(self, path: Any, training: str, tensors: dict[str, Any]) -> None:
        self.predictions.append((path, training, tensors))

    def read_datasets(self) -> None:
        self.datasets = {} if self.is_export else datasets.read_all(self._dataset_options(), self.is_training)

    def has_own_engine(self) -> bool:
        """Notes the stages too, since this is asked of each job that may have them."""
        for name in self.hooks:
            if is_set(name) and not self.is_export:
                note_stage("callbacks", name, "unchecked")
        if any(is_set(name) for name in _CHECKPOINT_OPTIONS):
            note_stage("checkpoints", "", "unchecked")
        if self.is_training:
            note_stage("optimizer", "optimizer", "unchecked")
            note_stage("backward", "", "unchecked")
        return not self.is_export and not is_unknown(self._engine_class(True))

    def set_up(self, is_own: bool) -> bool:
        if self.has_called_get_model and self.model is None:
            return False
        self.is_own = is_own
        self.loaders.clear()
        engine_class = self._engine_class(is_own)
        try:
            self._check_task(engine_class)
            replaced = self._all_replaced_options()
            self.engine = engine_class(config=Options(get_global_config(), replaced))
            if is_own and (self.predictions or any(is_set(name) for name in ("model", *_CHECKPOINT_OPTIONS))):
                from _returnn_lint.checkpoints import Loading

                Loading(self).watch(self.engine, replaced)
            loading.replace_loaders(self)
            self._initialise()
            for name in _DETOURS.split():
                if name in vars(self.engine):
                    setattr(self.engine, name, None)
            self._begin()
        except Stop:
            return False
        return True

    def _begin(self) -> None:
        """What the job does once, before its first step."""
        if self.is_training:
            self.first_epoch = self.engine._start_epoch if not is_unknown(self.engine._start_epoch) else 1
            self._set_moment(self.first_epoch, 0)
            self.engine.init_train_epoch()

    def _check_task(self, engine_class: Any) -> None:
        method = _TASK_METHODS.get(self.task)
        if self.is_own and method and not self.is_task_given and surely(not hasattr(engine_class, method)):
            note_option("task")
            advice = 'write a forward_step, and set task = "forward"'
            refuse("invalid-global", f"the engine for PyTorch has no task '{self.task}'", advice)

    def _all_replaced_options(self) -> dict[str, Any]:
        replaced: dict[str, Any] = dict.fromkeys(_SWITCHED_OFF.split(), False)
        replaced.update(device=self.device, get_model=self._get_model, train_step=self._run_step)
        replaced.update(forward_step=self._run_step, task="train" if self.is_training else "forward")
        # The command line may give these.
        defaults = {"optimizer": {"class": "sgd"}, "batch_size": 1}
        replaced.update({name: value for name, value in defaults.items() if not is_set(name)})
        if is_unknown(get_global_config().value("load", "")):
            replaced["load"] = "unknown.pt"
        for name in self.hooks:
            if is_set(name):
                replaced[name] = watched(name, "callbacks", option(name))
        return {**replaced, **self._replaced_options()}

    def _get_model(self, **arguments: Any) -> Any:
        """A second engine gets the same model."""
        if not self.has_called_get_model:
            self.has_called_get_model = True
            call_at("get_model", "model", self._make_model, arguments)
        if self.model is None or (self.is_own and not is_complete()):
            raise Stop
        if self.is_own and self.is_training:
            self._require_parameters()
        return self.model

    def _make_model(self, arguments: dict[str, Any]) -> None:
        model = option("get_model")(**arguments)
        if require_known(model) and not is_unknown(model):
            self._accept_model(model)

    def _refuse_model(self, model: Any, wanted: str) -> None:
        message = f"get_model must return {wanted}, but returns {type(model).__name__}"
        refuse("model-error", message, "", [(model, "that value comes from here")])

    def _require_parameters(self) -> None:
        # An optimizer that gets unknown parameters would make the whole model unknown.
        if self._has_unknown_parts():
            raise Stop
        for _ in self.model.parameters():
            return
        note_option("optimizer")
        advice = "assign its parts to attributes of the module, and use a ModuleList in place of a list"
        refuse("invalid-optimizer", "the model has no parameters for the optimizer", advice)

    def _has_unknown_parts(self) -> bool:
        return any(each._unknown_parts for _, each in self.model._known_modules())

    def has_step(self) -> Any:
        step = option(self.step_name) if self.step_name else None
        return step if is_unknown(step) else callable(step)

    def modules(self) -> Any:
        return self.torch_model._known_modules()

    def parameters(self) -> Any:
        return self.torch_model._known_parameters()

    def weight_sources(self) -> Any:
        """The file of each parameter that was loaded."""
        from torch._checkpoints import sources

        return {
            name: str(sources[tensor])
            for name, tensor in self.parameters()
            if not is_unknown(tensor) and tensor in sources
        }

    def saved_tensors(self) -> Any:
        """What a checkpoint of the model will hold, or None where that is not known in full."""
        from torch._checkpoints import state_of

        tensors, is_exact = state_of(self.torch_model)
        return list(tensors.items()) if is_exact and not self._has_unknown_parts() else None

    def is_plain_torch(self) -> bool:
        return self.model is self.torch_model and not self._has_unknown_parts()

    # A trial.

    def run(
        self, size: int, epoch: int, step: int, is_eval: bool, is_ragged: bool, starts_epoch: bool, is_whole: bool
    ) -> bool:
        """With `is_whole`, it goes on after the step to the epoch's end. Says whether it has got there."""
        self.batch = Batch(size, is_ragged)
        self.is_eval = is_eval
        self.starts_epoch = starts_epoch
        self.is_whole = is_whole and not is_eval
        self.has_left_step = False
        try:
            if self.is_training:
                self._train(epoch if self.first_epoch == 1 else max(epoch, self.first_epoch), step)
            else:
                self._forward()
        except Stop:
            return False
        except Exception:
            # A context manager that is not known may have swallowed the Stop.
            if not self.has_left_step:
                raise
        return self.is_whole and not self.has_left_step

    def _train(self, epoch: int, step: int) -> None:
        self.moment = plain(epoch), plain(step)
        self._end_last_epoch(epoch, step)
        self._set_moment(epoch, step)
        every = self.engine.eval_datasets
        self.engine.eval_datasets = {name: every[name] for name in list(every)[:1] if self.is_eval}
        try:
            if self.is_eval:
                self.engine.eval_model()
            else:
                self.engine.train_epoch()
        finally:
            self.engine.eval_datasets = every
        if self.is_own and not self.is_eval:
            note_circumstance("", [])
            epoch_checks.after_first_epoch(self.engine, self.datasets["train"])
            note_stage("optimizer", "optimizer", "checked")

    def _run_step(self, **arguments: Any) -> None:
        if not reach_step():
            raise Stop
        outcome = call_at(self.step_name, "step", self._step, option(self.step_name), **arguments)
        if is_unknown(outcome) or not is_complete():
            self.has_left_step = True
            raise Stop
        if not self.is_training:
            return
        if not self.is_whole and not self.is_eval:
            raise Stop
        # The schedules of the optimizer are tried apart from the model, and so get no formulas.
        self._set_moment(*self.moment)
        note_circumstance("", self.datasets["train"].lost_progress)

    def _require_losses(self, losses: Any, call: str) -> bool:
        """Whether there are any, and nothing kept the step from marking them."""
        for name in () if is_unknown(losses) else losses:
            note_marked_loss(name, losses[name].loss)
        if is_complete() and not losses and require_known(unknown_callee()):
            refuse("missing-loss", "train_step marks no loss", f"call {call}")
        return bool(is_complete())

    def _require_gradient(self, total: torch.Tensor) -> None:
        if require_known(total) and is_complete() and not total.requires_grad:
            refuse(
                "missing-loss",
                "no loss depends on a parameter that is trained, so there is no gradient",
                "look for detach(), no_grad(), argmax() or a cast to integers on the way to the loss",
            )
        if is_complete():
            note_loss(total)
            self._run_backward(total)

    def _run_backward(self, total: torch.Tensor) -> None:
        """Only in the one trial that goes on after the step does the user's engine get to it."""
        if not (self.is_whole and self.is_own):
            with torch.autocast(self.device, enabled=False):
                total.backward()
        note_stage("backward", "", "checked")
