"""Checks the configs of jobs, each as it will run."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from returnn_lint import Severity, UsageError
from returnn_lint._program import finding_from, run_check
from returnn_lint._progress import progress
from returnn_lint.sisyphus._checkpoints import awaited_checkpoints
from returnn_lint.sisyphus._draft import Drafts, exports_onnx, runs_returnn, starts_engine, usable_cores
from returnn_lint.sisyphus._report import JobFinding, JobReport, Occurrence, counted, merged, remarks
from returnn_lint.sisyphus._setting import Setting, in_recipe, recipe_folders, setting_of

# What these ask for, a config needs only for rnn.py.
_RULES_OF_THE_ENGINE = "invalid-backend,missing-global,not-checked"

# The program's replies, and each config with a module that only the recipe has.
_Outcome = tuple[list[dict[str, Any]], list[tuple[str, str]]]


@dataclass(frozen=True)
class _Call:
    """Jobs for which this is equal are checked by one run of the program."""

    setting: Setting
    flags: tuple[str, ...]
    trainings: frozenset[Path]
    """The drafts of those whose checkpoints the job waits for."""
    checkpoints: tuple[str, ...] = field(compare=False)
    """The flags that name them. Those of another job do no harm."""


def check_job(job: Any, *, fail_on: Severity | None = None, arguments: Sequence[str] = ()) -> JobReport:
    """Check the config that a job will write. Neither the job nor its config changes."""
    if not runs_returnn(job):
        raise UsageError(f"{name_of(job)} is no job that writes a config and runs RETURNN on it")
    report = check_jobs([job], fail_on=fail_on, arguments=arguments)
    if report.unchecked:
        raise UsageError(report.summary)
    return report


def check_graph(*, finished: bool = False, fail_on: Severity | None = None, arguments: Sequence[str] = ()) -> JobReport:
    """Check the jobs that the registered outputs need. `finished` includes those that have run."""
    from sisyphus import tk

    jobs = [job for job in tk.sis_graph.jobs() if runs_returnn(job) and (finished or not job._sis_finished())]
    return check_jobs(sorted(jobs, key=name_of), fail_on=fail_on, arguments=arguments)


@progress("checking jobs")
def check_jobs(jobs: Iterable[Any], *, fail_on: Severity | None = None, arguments: Sequence[str] = ()) -> JobReport:
    """Check those of the jobs that run RETURNN."""
    from sisyphus import gs

    flags = ["--no-result-cache", *arguments]  # The drafts are temporary files.
    flags += [f"--fail-on={fail_on}"] if fail_on else []
    # In the setup's folder, so that the settings file of the setup is found.
    with tempfile.TemporaryDirectory(prefix=".returnn-lint-", dir=gs.BASE_DIR) as scratch:
        drafts = Drafts(Path(scratch))
        wanted = [job for job in jobs if runs_returnn(job)]
        trainings = [training for job in wanted for training in awaited_checkpoints(job).values()]
        drafts.make({job._sis_id(): (job, name_of(job)) for job in [*trainings, *wanted]}.values())
        job_of = {str(config): job for job in wanted if (config := drafts.config_of(job))}
        unchecked = [(name_of(job), drafts.problem_of(job)) for job in wanted if not drafts.config_of(job)]
        calls = {config: _call_for(job, Path(config), drafts) for config, job in job_of.items()}
        replies, lacking = _run_all(calls, flags)
        findings = merged(_job_finding(each, job_of, scratch) for reply in replies for each in reply["findings"])
    files = [file for reply in replies for file in reply["files"]]
    guesses = {file["file"]: _guesses(file, calls[file["file"]].setting) for file in files}
    unreachable = [(name_of(job_of[config]), module) for config, module in lacking]
    waiting = [file for file in files if calls[file["file"]].trainings and file["model_is_code"]]
    unpredicted = [
        (name_of(job_of[file["file"]]), "") for file in waiting if file["stages"].get("checkpoints") != "checked"
    ]
    layers, checked = (sum(file[key] for file in files) for key in ("layers", "layers_checked"))
    counts = [counted(sum(each.severity == kind for each in findings), kind) for kind in ("error", "warning", "note")]
    summary = [
        f"Checked {counted(len(files), 'job')} ({checked} of {layers} layers): {', '.join(counts)}.",
        *remarks("Could not check {jobs}: {detail}", unchecked),
        *remarks("For {jobs}, a checkpoint that does not exist yet was not checked in full.", unpredicted),
        *remarks("{jobs} will not find the module '{detail}': the recipe folder is not on sys.path.", unreachable),
        *remarks(
            "Findings fail nothing in {jobs}: before the clone of {detail}, another version is read.",
            [(name_of(job_of[config]), " and ".join(names)) for config, names in guesses.items() if names],
        ),
    ]
    return JobReport(
        passed=all(reply["passed"] or all(guesses[file["file"]] for file in reply["files"]) for reply in replies),
        findings=findings,
        layers=layers,
        layers_checked=checked,
        summary="\n".join(summary),
        jobs=tuple(name_of(job) for config, job in job_of.items() if config in guesses),
        unchecked=tuple(unchecked),
        unreachable=tuple(unreachable),
    )


def name_of(job: Any) -> str:
    return str(min(job.get_aliases() or [job._sis_path()]))


def _call_for(job: Any, config: Path, drafts: Drafts) -> _Call:
    flags = [] if starts_engine(config) or exports_onnx(job) else [f"--ignore={_RULES_OF_THE_ENGINE}"]
    if exports_onnx(job):
        flags.append("--for=onnx-export")
        # No rnn.sh names its RETURNN.
        flags += [f"--python-path={job.returnn_root.get_path()}"] if job.returnn_root.available() else []
    if not all(path.available() for path in job._sis_inputs):
        flags.append("--ignore=missing-file")
    requirements = getattr(job, "rqmt", None)
    if isinstance(requirements, dict) and requirements.get("gpu"):
        size = requirements.get("gpu_mem")
        flags += [f"--gpu-memory={size}"] if isinstance(size, (int, float)) and size > 0 else []
    awaited = {path: draft for path, each in awaited_checkpoints(job).items() if (draft := drafts.config_of(each))}
    checkpoints = tuple(f"--checkpoint-from={path}={draft}" for path, draft in awaited.items())
    return _Call(setting_of(job), tuple(flags), frozenset(awaited.values()), checkpoints)


def _run_all(calls: dict[str, _Call], flags: list[str]) -> _Outcome:
    by_call: dict[_Call, list[str]] = {}
    for config, call in calls.items():
        by_call.setdefault(call, []).append(config)

    def run_group(configs: list[str]) -> _Outcome:
        checkpoints = sorted({flag for config in configs for flag in calls[config].checkpoints})
        return _run_with_recipe(calls[configs[0]], configs, [*flags, *checkpoints])

    with ThreadPoolExecutor(usable_cores()) as pool:
        outcomes = list(pool.map(run_group, by_call.values()))
    return [each for replies, _ in outcomes for each in replies], [each for _, lacking in outcomes for each in lacking]


def _run_with_recipe(call: _Call, configs: list[str], flags: list[str]) -> _Outcome:
    """A config that lacks a module of the recipe gets that on its path, since a wrapper may put it there."""
    path = os.pathsep.join(filter(None, [call.setting.python_path, *recipe_folders()]))
    with_recipe = replace(call, setting=replace(call.setting, python_path=path))
    # The recipe's copy stands in for a package that is not cloned yet. A run without it would only cost time.
    if any(any(in_recipe(name)) for name in call.setting.awaited_packages):
        return [_run(with_recipe, configs, flags)], []
    reply = _run(call, configs, flags)
    missing = [(file["file"], name) for file in reply["files"] for name in file["missing_modules"]]
    missing = [(config, name) for config, name in missing if any(in_recipe(name))]
    again = list(dict.fromkeys(config for config, _ in missing))
    if not again:
        return [reply], []
    replies = [_run(with_recipe, again, flags)]
    if rest := [config for config in configs if config not in again]:
        replies.append(_run(call, rest, flags))
    return replies, [(config, name) for config, name in missing if name not in call.setting.guessed]


def _run(call: _Call, configs: list[str], flags: list[str]) -> dict[str, Any]:
    """The program finds the RETURNN and the Python of each job through its rnn.sh."""
    setting = call.setting
    environment = {**os.environ, "PYTHONPATH": setting.python_path}
    command = [*flags, *call.flags, *configs]
    command += [f"--python-path={setting.engine_copy}"] if setting.engine_copy else []
    if setting.awaited_commit:
        # The program does not know the commits of a fork.
        with suppress(UsageError):
            return run_check([f"--returnn-version={setting.awaited_commit}", *command], environment)
    return run_check(command, environment)


def _guesses(file: dict[str, Any], setting: Setting) -> list[str]:
    return [name for name in setting.guessed if file["model_is_code"] and name not in file["missing_modules"]]


def _made_at(job: Any) -> str | None:
    from sisyphus import gs

    for frame in reversed(job._sis_stacktrace[0] if job._sis_stacktrace else []):
        if Path(frame.filename).parent.name != "sisyphus":
            return f"{os.path.relpath(frame.filename, gs.BASE_DIR)}:{frame.lineno}"
    return None


def _job_finding(entry: dict[str, Any], job_of: dict[str, Any], scratch: str) -> JobFinding:
    from sisyphus import gs

    finding = finding_from(entry)
    job = job_of[entry.get("config", finding.file)]
    path = Path(finding.file).absolute()
    lines = path.read_bytes().splitlines()
    source = b"".join(lines[finding.line - 1 : finding.line]).decode(errors="replace")
    if path.is_relative_to(scratch):
        file = str(Path(*path.relative_to(scratch).parts[1:]))
    else:
        file = str(path.relative_to(gs.BASE_DIR) if path.is_relative_to(gs.BASE_DIR) else path)
    occurrence = Occurrence(name_of(job), _made_at(job), file, finding.line, finding.layer)
    return JobFinding(**{**vars(finding), "file": file}, source=source, occurrences=(occurrence,))
