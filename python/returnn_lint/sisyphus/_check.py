"""Checks the configs of jobs, and words the findings in terms of the recipe."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from returnn_lint import Finding, Report, Severity, UsageError
from returnn_lint._program import finding_from, run_check
from returnn_lint.sisyphus._draft import DraftError, draft, runs_returnn


@dataclass(frozen=True)
class Occurrence:
    """One place in the config of one job."""

    job: str
    """Its alias, or else its folder."""
    made_at: str | None
    """The `file:line` of the recipe that made the job, where Sisyphus has recorded it."""
    file: str
    line: int
    layer: str | None


@dataclass(frozen=True)
class JobFinding(Finding):
    """The place is that of the first occurrence. A `file` that the job writes is named from the job's folder."""

    source: str
    occurrences: tuple[Occurrence, ...]

    def __str__(self) -> str:
        first, jobs = self.occurrences[0], list(dict.fromkeys(each.job for each in self.occurrences))
        indent = len(self.source) - len(self.source.lstrip())
        end = self.end_column if self.end_line == self.line else len(self.source) + 1
        lines = [
            f"{self.severity}[{self.rule}]: {self.message}",
            f"  --> {first.job}: {self.file}:{self.line}:{self.column}",
            f"   | {self.source.strip()}",
            f"   | {' ' * (self.column - 1 - indent)}{'^' * max(1, end - self.column)}",
        ]
        if first.made_at:
            lines.append(f"   = the job is made at {first.made_at}")
        if len(self.occurrences) > 1:
            more = f" and {len(jobs) - 3} more" if len(jobs) > 3 else ""
            lines.append(f"   = {len(self.occurrences)} times, in {', '.join(jobs[:3])}{more}")
        if self.help:
            lines.append(f"   = help: {self.help}")
        return "\n".join(lines)


@dataclass(frozen=True)
class JobReport(Report):
    findings: tuple[JobFinding, ...]
    jobs: tuple[str, ...]
    """Those that were checked."""
    unchecked: tuple[tuple[str, str], ...]
    """Each job whose config could not be written, and why. Such a job does not fail the gate."""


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


def check_jobs(jobs: Iterable[Any], *, fail_on: Severity | None = None, arguments: Sequence[str] = ()) -> JobReport:
    """Check those of the jobs that run RETURNN."""
    from sisyphus import gs

    flags = [*arguments, *(f"--python-path={folder}" for folder in _recipe_folders())]
    flags += [f"--fail-on={fail_on}"] if fail_on else []
    # In the setup's folder, so that the settings file of the setup is found.
    with tempfile.TemporaryDirectory(prefix=".returnn-lint-", dir=gs.BASE_DIR) as scratch:
        job_of: dict[str, Any] = {}
        unchecked = []
        for index, job in enumerate(filter(runs_returnn, jobs)):
            try:
                job_of[str(draft(job, Path(scratch, str(index))))] = job
            except DraftError as problem:
                unchecked.append((name_of(job), str(problem)))
        replies = _run(job_of, flags)
        findings = _merged(_job_finding(each, job_of, scratch) for reply in replies for each in reply["findings"])
    files = [file for reply in replies for file in reply["files"]]
    layers, checked = (sum(file[key] for file in files) for key in ("layers", "layers_checked"))
    counts = [_counted(sum(each.severity == kind for each in findings), kind) for kind in ("error", "warning", "note")]
    summary = [f"Checked {_counted(len(files), 'job')} ({checked} of {layers} layers): {', '.join(counts)}."]
    summary += [f"Could not check {name}: {why}" for name, why in unchecked]
    return JobReport(
        passed=all(reply["passed"] for reply in replies),
        findings=findings,
        layers=layers,
        layers_checked=checked,
        summary="\n".join(summary),
        jobs=tuple(name_of(job_of[file["file"]]) for file in files),
        unchecked=tuple(unchecked),
    )


def name_of(job: Any) -> str:
    return str(min(job.get_aliases() or [job._sis_path()]))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _recipe_folders() -> list[str]:
    """An entry of IMPORT_PATHS is a folder of packages if it ends in a slash, and else a package itself."""
    from sisyphus import gs

    return list(dict.fromkeys(os.path.dirname(os.path.join(gs.BASE_DIR, entry)) for entry in gs.IMPORT_PATHS))


def _awaited_commit(job: Any) -> str | None:
    """The commit of a RETURNN that a job has yet to clone."""
    commit = getattr(getattr(job.returnn_root, "creator", None), "commit", None)
    return commit if isinstance(commit, str) and not os.path.isdir(job.returnn_root.get_path()) else None


def _run(job_of: dict[str, Any], flags: list[str]) -> list[dict[str, Any]]:
    """The program finds each job's RETURNN through its rnn.sh. Only one that is not there yet takes a further call."""
    flags = ["--no-cache", *flags]  # The drafts are temporary files.
    by_commit: dict[str | None, list[str]] = {}
    for config, job in job_of.items():
        by_commit.setdefault(_awaited_commit(job), []).append(config)
    replies = []
    for commit, configs in by_commit.items():
        try:
            replies.append(run_check([*([f"--returnn-version={commit}"] if commit else []), *flags, *configs]))
        except UsageError:
            if not commit:
                raise
            # Such as the commit of a fork.
            replies.append(run_check([*flags, *configs]))
    return replies


def _made_at(job: Any) -> str | None:
    from sisyphus import gs

    for frame in reversed(job._sis_stacktrace[0] if job._sis_stacktrace else []):
        if Path(frame.filename).parent.name != "sisyphus":
            return f"{os.path.relpath(frame.filename, gs.BASE_DIR)}:{frame.lineno}"
    return None


def _job_finding(entry: dict[str, Any], job_of: dict[str, Any], scratch: str) -> JobFinding:
    finding = finding_from(entry)
    job = job_of[entry.get("config", finding.file)]
    path = Path(finding.file).absolute()
    lines = path.read_bytes().splitlines()
    source = b"".join(lines[finding.line - 1 : finding.line]).decode(errors="replace")
    file = str(Path(*path.relative_to(scratch).parts[1:])) if path.is_relative_to(scratch) else finding.file
    occurrence = Occurrence(name_of(job), _made_at(job), file, finding.line, finding.layer)
    return JobFinding(**{**vars(finding), "file": file}, source=source, occurrences=(occurrence,))


def _merged(findings: Iterable[JobFinding]) -> tuple[JobFinding, ...]:
    """A helper of the recipe repeats its slip in each layer and each job that it makes, with other names."""
    merged: dict[tuple[str, str, str], JobFinding] = {}
    for finding in findings:
        message = finding.message.replace(f"'{finding.layer}'", "")
        key = finding.rule, finding.severity, re.sub(r"'[^' ]*'", lambda name: re.sub(r"\d+", "", name[0]), message)
        first = merged.get(key)
        merged[key] = replace(first, occurrences=first.occurrences + finding.occurrences) if first else finding
    return tuple(merged.values())
