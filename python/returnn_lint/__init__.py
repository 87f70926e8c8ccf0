"""Check RETURNN configs from Python, for example before a job is submitted. The native program does the work."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from importlib import metadata
from typing import Literal

__all__ = ["CheckFailed", "Finding", "Report", "UsageError", "check", "find_program"]


class UsageError(Exception):
    """The check could not be made: a file is unreadable or no config, or an argument or a setting is wrong."""


class CheckFailed(Exception):
    """The config has findings that fail the gate."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


@dataclass(frozen=True)
class Finding:
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Literal["error", "warning", "note"]
    message: str
    layer: str | None
    help: str | None
    witness: Mapping[str, int] | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.rule}]: {self.message}"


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


def find_program() -> str:
    """The program that was installed with this package, or else the one on the PATH."""
    try:
        installed = [
            str(file.locate()) for file in metadata.files("returnn-lint") or () if file.match("bin/returnn-lint")
        ]
    except metadata.PackageNotFoundError:
        installed = []
    for candidate in [*map(os.path.normpath, installed), "returnn-lint"]:
        if program := shutil.which(candidate):
            return program
    raise UsageError("the program returnn-lint is not installed")


def check(
    path: str | os.PathLike[str],
    *,
    task: Literal["train", "search", "forward"] | None = None,
    epoch: int | None = None,
    overrides: Mapping[str, object] | None = None,
    fail_on: Literal["error", "warning", "note"] | None = None,
    arguments: Sequence[str] = (),
) -> Report:
    """Check a config, or all in a folder, like `returnn-lint check`.

    `overrides` stands for RETURNN's `++key value`, and `arguments` are further flags of the program.
    """
    flags = {"--task": task, "--epoch": epoch, "--fail-on": fail_on}
    command = [find_program(), "check", *arguments, "--output-format=json"]
    command += [f"{flag}={value}" for flag, value in flags.items() if value is not None]
    command += [f"--set={key}={value}" for key, value in (overrides or {}).items()]
    name = os.fspath(path)
    command.append(os.path.join(os.curdir, name) if name.startswith("-") else name)
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
    if done.returncode not in (0, 1):
        raise UsageError(done.stderr.strip() or f"returnn-lint ended with status {done.returncode}")
    reply = json.loads(done.stdout)
    if not reply["files"]:
        raise UsageError(f"no RETURNN config was found at {name}")
    return Report(
        passed=done.returncode == 0,
        findings=tuple(Finding(*(each.get(field.name) for field in fields(Finding))) for each in reply["findings"]),
        layers=sum(file["layers"] for file in reply["files"]),
        layers_checked=sum(file["layers_checked"] for file in reply["files"]),
        summary=done.stderr.strip(),
    )
