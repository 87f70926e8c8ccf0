#!/usr/bin/env python3
"""Import each module of some packages from a stub config, and list those at which the linter crashes or hangs."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# With `get_model`, RETURNN's own modules are read from their source too.
STUB = """\
#!rnn.py
import importlib

import torch

backend = "torch"
extern_data = {{"data": {{"dim": 40}}}}


def get_model(**_):
    importlib.import_module({module!r})
    return torch.nn.Linear(40, 10)
"""
# The configs of one run share their parsed modules.
MODULES_PER_RUN = 50


def modules_in(package: Path) -> Iterator[str]:
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        if not any("." in part for part in parts):
            yield ".".join(parts).removesuffix(".__init__")


@dataclass
class Sweep:
    program: Path
    python_path: str
    seconds: float

    def trouble(self, modules: list[str]) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            for number, module in enumerate(modules):
                Path(folder, f"{number}.config").write_text(STUB.format(module=module))
            command = [str(self.program), "check", folder, "--no-settings", "--python-path", self.python_path]
            command += ["--no-cache", "--jobs", "1", "--output-format", "json"]
            try:
                done = subprocess.run(command, capture_output=True, timeout=self.seconds, check=False)
            except subprocess.TimeoutExpired:
                return f"no result after {self.seconds:g} seconds"
        if done.returncode not in (0, 1):
            return f"exit status {done.returncode}: {done.stderr.decode(errors='replace')[:300]}"
        findings = json.loads(done.stdout)["findings"]
        return next((each["message"] for each in findings if each["rule"] == "internal-error"), None)

    def failures(self, modules: list[str]) -> Iterator[str]:
        """Halves a run that fails, until the module is found."""
        trouble = self.trouble(modules)
        if trouble and len(modules) == 1:
            yield f"{modules[0]}: {trouble}"
        elif trouble:
            yield from self.failures(modules[: len(modules) // 2])
            yield from self.failures(modules[len(modules) // 2 :])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("packages", type=Path, nargs="+", help="the folders of top-level packages")
    parser.add_argument("--also", type=Path, action="append", default=[], help="a package that is only imported from")
    parser.add_argument("--seconds", type=float, default=60, help="after which a run counts as hanging")
    args = parser.parse_args()
    packages = [package.resolve() for package in args.packages]
    # A checkout may bear the name of the package inside it, so deeper folders come first.
    roots = sorted({str(package.resolve().parent) for package in packages + args.also}, reverse=True)
    sweep = Sweep(args.program.resolve(), os.pathsep.join(roots), args.seconds)
    modules = [module for package in packages for module in modules_in(package)]
    if not modules:
        parser.error("those folders hold no modules")
    failed = 0
    for start in range(0, len(modules), MODULES_PER_RUN):
        for failure in sweep.failures(modules[start : start + MODULES_PER_RUN]):
            print(failure, flush=True)
            failed += 1
    print(f"{failed} of {len(modules)} modules failed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
