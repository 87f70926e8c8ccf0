"""Check RETURNN configs from Python, for example before a job is submitted. The native program does the work."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from returnn_lint._program import Finding, Severity, UsageError, find_program, finding_from, run_check
from returnn_lint._progress import progress

__all__ = ["CheckFailed", "Finding", "Report", "Severity", "UsageError", "check", "find_program"]


class CheckFailed(Exception):
    """The config has findings that fail the gate."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


@dataclass(frozen=True)
class Report:
    """True as a condition when the check has passed."""

    passed: bool
    findings: tuple[Finding, ...]
    layers: int
    layers_checked: int
    summary: str

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join([*map(str, self.findings), self.summary])

    def raise_if_failed(self) -> None:
        if not self.passed:
            raise CheckFailed(self)


@progress("checking configs")
def check(
    path: str | os.PathLike[str],
    *,
    task: Literal["train", "search", "forward"] | None = None,
    epoch: int | None = None,
    overrides: Mapping[str, object] | None = None,
    fail_on: Severity | None = None,
    arguments: Sequence[str] = (),
) -> Report:
    """Check a config, or all in a folder, like `returnn-lint check`.

    `overrides` stands for RETURNN's `++key value`, and `arguments` are further flags of the program.
    """
    flags = {"--task": task, "--epoch": epoch, "--fail-on": fail_on}
    command = [*arguments, *(f"{flag}={value}" for flag, value in flags.items() if value is not None)]
    command += [f"--set={key}={value}" for key, value in (overrides or {}).items()]
    name = os.fspath(path)
    command.append(os.path.join(os.curdir, name) if name.startswith("-") else name)
    reply = run_check(command)
    if not reply["files"]:
        raise UsageError(f"no RETURNN config was found at {name}")
    return Report(
        passed=reply["passed"],
        findings=tuple(map(finding_from, reply["findings"])),
        layers=sum(file["layers"] for file in reply["files"]),
        layers_checked=sum(file["layers_checked"] for file in reply["files"]),
        summary=reply["text"],
    )
