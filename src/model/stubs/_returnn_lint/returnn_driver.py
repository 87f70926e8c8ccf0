# RETURNN's PyTorch engine.
from typing import Any

import returnn.config
import returnn.frontend as rf
from _native import is_open, is_unknown, require_picklable
from returnn.config import get_global_config
from returnn.util import basic
from torch._arrays import empty_array

import torch
from _returnn_lint import epoch_checks, vocabularies
from _returnn_lint.batches import batch_dtype, unit_of
from _returnn_lint.common import EXTRA_KEYWORD, call_or_stop, is_set, option, surely, templates_of
from _returnn_lint.driver import BaseDriver
from _returnn_lint.support import (
    call_at,
    is_complete,
    known_vars,
    length_of,
    note_input,
    refuse,
    require_known,
    unknown_callee,
    warn,
)

_FROM_ENGINE = ("seq_tag", "seq_idx", "epoch", "num_seqs", "complete_frac")


class Driver(BaseDriver):
    def start(self) -> bool:
        version = get_global_config().int("behavior_version", None)
        if not is_unknown(version):
            basic.BehaviorVersion.set(version)
        rf.select_backend_torch()
        basic.BackendEngine.select_engine(engine=basic.BackendEngine.Torch)
        hooks = ("epoch_start", "epoch_end") if self.is_training else ("forward_callback",)
        self.hooks = (*hooks, "load_model_post_hooks")
        self.callback: Any = None
        self.inputs: Any = None
        self.has_called_load_hooks = False
        if is_set("startup_callback") and not self.is_export:
            call_at("startup_callback", "callbacks", option("startup_callback"), config=get_global_config())
        return True

    def declare_inputs(self) -> Any:
        description = option("extern_data")
        if is_unknown(description):
            return description
        if not description:
            return False
        for key, declaration in () if is_open(description) else description.items():
            if not is_open(declaration) and "vocab" in declaration:
                vocabularies.check_declared_size(key, declaration)
        self.inputs = templates_of(description).data
        return True

    def start_worker(self) -> None:
        has_own_start = "multiprocessing_context" in (option("torch_dataloader_opts") or {})
        is_too_old = surely(not hasattr(returnn.config, "SubProcCopyGlobalConfigPreInitFunc"))
        if surely(not has_own_start) and not is_too_old:
            subject = "RETURNN cannot send the config to the worker of its data loader"
            options = get_global_config().typed_dict
            call_at("torch_dataloader_opts", "datasets", require_picklable, options, subject, minds="objects")

    def _dataset_options(self) -> list[str]:
        if self.is_training:
            return ["train", "dev", "eval", "eval_datasets"]
        named = (
            get_global_config().value("forward_data", "eval")
            if not surely(isinstance(option("forward_data"), dict))
            else ""
        )
        return [named] if surely(named in ("train", "dev", "eval")) else ["forward_data"]

    def read_datasets(self) -> None:
        super().read_datasets()
        for dataset in self.datasets.values():
            if not dataset.is_made_up and self.inputs is not None:
                call_at("extern_data", "datasets", self._check_streams, dataset)

    def _check_streams(self, dataset: Any) -> None:
        for key, template in self.inputs.items():
            stream = dataset.stream(key)
            if is_unknown(stream) or key in _FROM_ENGINE or not (self.is_training or template.available_for_inference):
                continue
            if stream is None:
                keys = ", ".join(f"'{each}'" for each in dataset.streams)
                refuse("dataset-mismatch", f"extern_data declares '{key}', but '{dataset.name}' delivers only {keys}")
            if surely(stream.rank() != len(template.dims) - 1):
                message = (
                    f"'{key}' is declared with {len(template.dims)} axes, but the batches of '{dataset.name}' have"
                )
                refuse("dataset-mismatch", f"{message} {stream.rank() + 1}")
            size, declared = vocabularies.size_in_file(stream.vocabulary), template.dim
            # Spare classes do no harm.
            if size is not None and template.sparse and declared is not None and surely(size > declared):
                message = (
                    f"the vocabulary of '{dataset.name}' has {size} labels, but '{key}' is declared with {declared}"
                )
                warn(dataset.name, "dataset-mismatch", message, "the job stops at the first label beyond those")
        chunking = option("chunking")
        sizes = chunking[0] if surely(isinstance(chunking, (tuple, list))) else chunking
        for key, stream in dataset.streams.items() if surely(isinstance(sizes, int) and sizes > 0) else ():
            if not is_unknown(stream) and stream.rank() == 0 and key not in _FROM_ENGINE:
                message = f"chunking cuts every key, but '{key}' of '{dataset.name}' has no time axis"
                advice = "give it a dict of sizes that names only the keys to cut"
                refuse("dataset-mismatch", message, advice, [(chunking, "the chunks are asked for here")])

    def _engine_class(self, is_own: bool) -> Any:
        if is_own:
            from returnn.torch.engine import Engine
        else:
            from _returnn_lint.small_engine import Engine
        return Engine

    def _replaced_options(self) -> dict[str, Any]:
        replaced: dict[str, Any] = {"load_model_post_hooks": [self._call_load_hooks]}
        for hook in ("epoch_start", "epoch_end"):
            if is_set(hook):
                replaced[hook] = lambda hook=hook, **arguments: self._call_epoch_hook(hook, arguments)
        if not self.is_training:
            # The rules about options report these.
            replaced.update(min_seq_length=None, max_seq_length=None)
        else:
            further = {name: each for name, each in self.datasets.items() if each.name == "eval_datasets"}
            replaced["eval_datasets"] = further
        return replaced

    def _call_load_hooks(self, **arguments: Any) -> None:
        """A second engine gets the model as they have left it."""
        hooks = () if self.has_called_load_hooks else option("load_model_post_hooks") or ()
        self.has_called_load_hooks = True
        for hook in [hooks] if is_unknown(hooks) else hooks:
            call_or_stop("load_model_post_hooks", "callbacks", hook, **arguments)

    def _call_epoch_hook(self, name: str, arguments: dict[str, Any]) -> None:
        dataset = arguments.get("dataset_name", "train")
        is_due = (
            not self.datasets[dataset].is_made_up if dataset != "train" else self.starts_epoch or name == "epoch_end"
        )
        if is_due:
            call_or_stop(name, "callbacks", option(name), **arguments)

    def _initialise(self) -> None:
        engine = self.engine
        if self.is_training:
            named = {name: each for name, each in self.datasets.items() if each.name == name}
            engine.init_train_from_config(engine.config, named["train"], named.get("dev"), named.get("eval"))
        else:
            engine.init_network_from_config(engine.config)
            if self.datasets:
                engine._create_data_loader(self.datasets["forward"])
        self.torch_model = engine._pt_model

    def engine_model(self) -> Any:
        return self.engine._pt_model

    def _accept_model(self, model: Any) -> None:
        if not isinstance(model, torch.nn.Module) and not isinstance(model, rf.Module):
            self._refuse_model(model, "a torch.nn.Module or an rf.Module")
        self.model = model

    def _has_unknown_parts(self) -> bool:
        if isinstance(self.model, torch.nn.Module):
            return super()._has_unknown_parts()
        return any(known_vars(each) is not vars(each) for each in self.model.modules())

    def modules(self) -> Any:
        found = [] if self.model is self.torch_model else list(self.model.named_modules())
        for name, module in self.torch_model._known_modules():
            inner = module.__dict__.get("_rf_module")
            found.append((name, module if inner is None else inner))
        return found

    def _set_moment(self, epoch: int, step: int) -> None:
        self.engine.epoch = epoch
        self.engine.global_train_step = step

    def _end_last_epoch(self, epoch: int, step: int) -> None:
        if self.is_own and is_set("epoch_end") and "_epoch_end_func" in vars(self.engine):
            call_or_stop("epoch_end", "callbacks", self._call_epoch_end, epoch, step)

    def _call_epoch_end(self, epoch: int, step: int) -> None:
        if self.is_eval or (self.starts_epoch and epoch > self.first_epoch):
            ended = epoch if self.is_eval else epoch - 1
            option("epoch_end")(epoch=ended, step=step, model=self.model, dataset_name="train", **EXTRA_KEYWORD)

    def raw_batch(self, dataset: Any) -> Any:
        batch = self.batch
        batch.size = next(iter(self.inputs.values())).dims[0].dimension or batch.size
        has_progress = dataset is None or not dataset.lost_progress
        raw = {"num_seqs": 1000, "epoch": 1, "complete_frac": 0.5 if has_progress else -1.0}
        raw["seq_tag"] = empty_array([batch.size], "string")
        lengths: dict[Any, Any] = {}
        for key, template in self.inputs.items():
            stream: Any = None if dataset is None else dataset.stream(key)
            is_told = not is_unknown(stream) and stream is not None and not is_unknown(stream.dtype)
            self._add_input(raw, key, template, stream.dtype if is_told else template.dtype, lengths)
        return raw

    def _add_input(self, raw: dict[str, Any], key: str, template: Any, dtype: str, lengths: dict[Any, Any]) -> None:
        is_sparse = template.sparse_dim is not None
        unit = unit_of(template.dtype, is_sparse, [dim.dimension for dim in template.dims[2:]])
        sizes = []
        for axis, dim in enumerate(template.dims[1:], 1):
            if dim.dimension is None and dim not in lengths:
                lengths[dim] = length_of(key if axis == 1 else f"{key}:{axis}", unit)
            sizes.append(lengths[dim] if dim.dimension is None else dim.dimension)
        if dtype == "string":
            raw[key] = empty_array([self.batch.size, *sizes], "string")
            return
        raw[key] = self.batch.tensor(sizes, batch_dtype(dtype), template.sparse_dim.dimension if is_sparse else None)
        if sizes and template.dims[1].dimension is None:
            raw[key + ":seq_len"] = self.batch.lengths(sizes[0], torch.int32)

    def _step(self, step: Any, **arguments: Any) -> None:
        for key, tensor in arguments["extern_data"].data.items():
            note_input(key, tensor)
        require_known(step(**arguments))
        if self.is_training:
            self._finish_training()
        else:
            self._finish_forwarding()

    def _finish_training(self) -> None:
        context = rf.get_run_ctx()
        require_known(context.losses)
        for entry in context.losses.values():
            require_known(entry.loss)
        if self.is_eval:
            name, dataset = next(iter(self.engine.eval_datasets.items()))
            if is_complete() and not dataset.is_made_up:
                epoch_checks.check_error_measure(name, context.losses)
        elif self._require_losses(context.losses, "rf.get_run_ctx().mark_as_loss(loss, name)"):
            total = context.total_loss()
            if not is_unknown(total) and isinstance(total, float):
                refuse("missing-loss", "every loss that train_step marks has as_error=True or a scale of 0")
            self._require_gradient(total.raw_tensor)

    def _finish_forwarding(self) -> None:
        outputs = rf.get_run_ctx().outputs.data
        require_known(outputs)
        for output in outputs.values():
            require_known(output)
        if not is_complete():
            return
        declared = self.engine._forward_step_expected_outputs
        for name in declared.data if declared is not None else ():
            if name not in outputs and require_known(unknown_callee()):
                refuse(
                    "out-shape-mismatch",
                    f"model_outputs declares '{name}', but forward_step does not mark it",
                    f'call rf.get_run_ctx().mark_as_output(tensor, "{name}")',
                    [(name, "it is declared here")],
                )
        batch_dim = next(iter(self.engine.extern_data.data.values())).dims[0]
        for name, output in outputs.items() if self.is_own and is_set("forward_callback") else ():
            if surely(batch_dim not in output.dims):
                message = f"the output '{name}' has no batch dim, so it cannot be split into sequences"
                refuse("out-shape-mismatch", message, "keep an entry for each sequence", [(output, "it is made here")])

    def _forward(self) -> None:
        engine = self.engine
        # Both come from the checkpoint.
        self._set_moment(
            *[int(each) if is_unknown(each) else each for each in (engine.epoch, engine.global_train_step)]
        )
        if not self.is_own:
            engine.forward_with_callback(dataset=self.datasets.get("forward"), callback=None)
            return
        from _returnn_lint.forward_callback import WatchedCallback

        engine.forward_with_callback(dataset=self.datasets["forward"], callback=WatchedCallback(self))
