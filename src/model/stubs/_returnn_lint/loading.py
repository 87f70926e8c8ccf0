# The engine builds its chain of batching as usual, and then gets the trial's batch in place of a data loader.
from typing import Any

from _native import is_unknown, require_picklable

from _returnn_lint.common import is_set, option, surely
from _returnn_lint.support import call_at, note_circumstance, note_option, option_place


class _Loader:
    def __init__(self, driver: Any, dataset: Any) -> None:
        self._driver = driver
        self._dataset = dataset
        self.has_worker = False

    def __iter__(self) -> Any:
        # The worker starts now, so what a hook has meanwhile left in the config counts too.
        if self.has_worker and self._driver.is_whole:
            self._driver.start_worker()
        return iter([self._driver.raw_batch(self._dataset)])


def _has_own_batching() -> bool:
    return is_set("torch_batching") or any(surely(callable(option(name))) for name in ("batch_size", "max_seqs"))


def _check_loader(loader: Any, stand_in: _Loader, dataset: Any, resolved: Any) -> None:
    if is_unknown(loader) or loader is None:
        return
    # A worker that is forked gets nothing through pickle.
    stand_in.has_worker = surely(loader.num_workers > 0) and not surely(loader.multiprocessing_context == "fork")
    if stand_in.has_worker:
        note_option(dataset.name)
        # The dataset's constructor may have made a list of a generator, or have read a file.
        subject = "the data loader cannot send the dataset to its worker"
        require_picklable(dataset.description, subject, resolved, minds="functions")
    if _has_own_batching() and not is_set("chunking") and dataset.is_known():
        name = "torch_batching" if is_set("torch_batching") else "batch_size"
        note_circumstance("", [(option_place(name), f"'{name}' leads here")])
        call_at(name, "datasets", lambda: next(iter(loader.dataset), None))
        note_circumstance("", [])


def replace_loaders(driver: Any) -> None:
    create = driver.engine._create_data_loader

    def create_once(dataset: Any, *args: Any, **kwargs: Any) -> Any:
        if dataset not in driver.loaders:
            driver.loaders[dataset] = _Loader(driver, dataset)
            if driver.is_own and not dataset.is_made_up:
                loader = create(dataset, *args, **kwargs)
                _check_loader(loader, driver.loaders[dataset], dataset, driver.resolved_options)
        return driver.loaders[dataset]

    driver.engine._create_data_loader = create_once
