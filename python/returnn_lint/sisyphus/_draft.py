"""Has a job write its config into a scratch folder.

Writing changes a config in place, and with it the hash of every job that is later made from it. So the job's own
`create_files` runs in a forked process, whose changes end with it.
"""

from __future__ import annotations

import itertools
import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Iterable
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from returnn_lint.sisyphus._unfinished import UnfinishedVariables

_MOST_SECONDS = 120


def runs_returnn(job: Any) -> bool:
    """Whether the job is like i6_core's for training, search, forwarding or the export to ONNX."""
    has_config = hasattr(job, "out_returnn_config_file") or hasattr(job, "returnn_config_file")
    return exports_onnx(job) or (has_config and hasattr(job, "returnn_root") and hasattr(job, "create_files"))


def exports_onnx(job: Any) -> bool:
    names = ("out_onnx_model", "out_returnn_config", "returnn_config", "returnn_root")
    return all(hasattr(job, name) for name in names)


def _config_output(job: Any) -> Any:
    if exports_onnx(job):
        return job.out_returnn_config
    return getattr(job, "out_returnn_config_file", None) or job.returnn_config_file


def starts_engine(config: Path) -> bool:
    """Of a draft. Other jobs write a config only for its dataset, and run no model."""
    return (config.parent.parent / "work/rnn.sh").is_file()


def usable_cores() -> int:
    """A login node has many, and other users too."""
    return min(len(os.sched_getaffinity(0)), 8)


class Drafts:
    """Each in a folder of its own, which looks like that of the job after `create_files`."""

    def __init__(self, folder: Path) -> None:
        self._folders = (folder / str(index) for index in itertools.count())
        self._configs: dict[str, Path] = {}
        self._problems: dict[str, str] = {}

    def make(self, named_jobs: Iterable[tuple[Any, str]]) -> None:
        running: deque[tuple[Any, Path, BaseProcess]] = deque()
        for job, name in named_jobs:
            if len(running) == usable_cores():
                self._finish(*running.popleft())
            folder = next(self._folders)
            running.append((job, folder, _start(job, name, folder)))
        while running:
            self._finish(*running.popleft())

    def config_of(self, job: Any) -> Path | None:
        return self._configs.get(job._sis_id())

    def problem_of(self, job: Any) -> str:
        """Why it has no config."""
        return self._problems[job._sis_id()]

    def _finish(self, job: Any, folder: Path, child: BaseProcess) -> None:
        config = folder / "output" / str(_config_output(job).path)
        if problem := _wait_for(child, folder) or (not config.is_file() and "create_files wrote no config"):
            self._problems[job._sis_id()] = problem
        else:
            self._configs[job._sis_id()] = config


def _start(job: Any, name: str, folder: Path) -> BaseProcess:
    for part in ("work", "output"):
        (folder / part).mkdir(parents=True)
    (folder / "info").write_text(f"ALIAS: {name}\n", encoding="utf-8")
    sys.stdout.flush()
    child = multiprocessing.get_context("fork").Process(target=_write, args=(job, folder))
    child.start()
    return child


def _wait_for(child: BaseProcess, folder: Path) -> str | None:
    """What went wrong, if anything."""
    child.join(_MOST_SECONDS)
    if child.is_alive():
        child.kill()
        child.join()
        return f"create_files took more than {_MOST_SECONDS} seconds"
    if child.exitcode == 0:
        return None
    problem = folder / "problem"
    return problem.read_text() if problem.exists() else f"create_files ended with {child.exitcode}"


def _write(job: Any, folder: Path) -> None:
    try:
        unfinished = UnfinishedVariables()
        unfinished.install()
        _redirect(job, folder)
        if exports_onnx(job):  # Its one task writes the config and runs the tool.
            job.returnn_config.write(str(folder / "output" / _config_output(job).path))
        else:
            _create_files(job)
        for pattern in ("*.config", "*.py", "networks/*.py"):
            for path in (folder / "output").glob(pattern):
                unfinished.reveal(path)
    except Exception as problem:
        (folder / "problem").write_text(f"{type(problem).__name__}: {problem}")
        os._exit(1)


def _redirect(job: Any, folder: Path) -> None:
    from sisyphus import gs

    gs.DELAYED_CHECK_FOR_WORKER = False
    gs.WORK_DIR = os.path.abspath(gs.WORK_DIR)
    job._sis_path = lambda part=None, *_, **__: str(folder / (part or ""))
    os.chdir(folder / "work")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # Formatting takes longer than all the rest. A property hides what each config has set.
    if module := sys.modules.get("i6_core.returnn.config"):
        module.ReturnnConfig.black_formatting = property(lambda _: False, lambda _, value: None)


def _create_files(job: Any) -> None:
    try:
        job.create_files()
    except Exception:
        # After rnn.sh, jobs go on to look for their checkpoint and other inputs, which need not exist yet.
        if not os.path.exists("rnn.sh"):
            raise
