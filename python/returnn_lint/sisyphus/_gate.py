"""Stops a job with a faulty config before any of its tasks is submitted."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from returnn_lint import Severity
from returnn_lint.sisyphus._check import JobReport, check_job, name_of
from returnn_lint.sisyphus._draft import runs_returnn

WorkerWrapper = Callable[[Any, str, list[str]], list[str]]

# The manager submits this task when all inputs of the job are there, and the one for the GPU only after it.
_TASK = "create_files"


def gate(
    wrapper: WorkerWrapper | None = None, *, fail_on: Severity = "error", arguments: Sequence[str] = ()
) -> WorkerWrapper:
    """A `worker_wrapper` for `settings.py` that checks each job, and leaves the rest to the given one."""

    def gated(job: Any, task_name: str, call: list[str]) -> list[str]:
        if task_name == _TASK and runs_returnn(job) and _stops(job, fail_on, arguments):
            return ["false"]
        return wrapper(job, task_name, call) if wrapper else call

    return gated


def _stops(job: Any, fail_on: Severity, arguments: Sequence[str]) -> bool:
    try:
        report = check_job(job, fail_on=fail_on, arguments=arguments)
        if not report.passed:
            _mark_as_failed(job, report)
    except Exception as problem:
        logging.warning("returnn-lint could not check %s, which goes on unchecked: %s", name_of(job), problem)
        return False
    if report.findings:
        log = logging.info if report.passed else logging.error
        log("returnn-lint %s %s:\n%s", "passes" if report.passed else "stops", name_of(job), report)
    return not report.passed


def _mark_as_failed(job: Any, report: JobReport) -> None:
    """Leaves what a failed worker would. The engine looks at the task's state again before it submits."""
    from sisyphus import gs

    text = f"returnn-lint has stopped this job:\n{report}\n"
    for kind in (gs.JOB_LOG, gs.STATE_ERROR):
        Path(job._sis_path(f"{kind}.{_TASK}", 1)).write_text(text, encoding="utf-8")


worker_wrapper = gate()
