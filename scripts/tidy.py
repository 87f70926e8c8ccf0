#!/usr/bin/env python3
"""Run clang-tidy on the given C++ files, or on all. A file that was clean is skipped until it or a header changes.

Most of clang-tidy's time goes into the headers, so the files of a target are joined and checked together. Only where
that fails are they checked one by one, which gives the verdict.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "returnn-lint" / "tidy"
LARGEST_BATCH = 16


@dataclass
class Batch:
    flags: list[str]
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def with_headers(file: Path, found: set[Path]) -> set[Path]:
    """Adds the file and the project's headers that it includes."""
    found.add(file)
    for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
        for header in (folder / name for folder in (file.parent, ROOT / "src", ROOT, ROOT / "tests/unit")):
            if header.is_file() and header not in found:
                with_headers(header, found)
    return found


def stamp_of(file: Path, salt: bytes) -> Path:
    content = b"".join(path.read_bytes() for path in sorted(with_headers(file, set())))
    return CACHE / hashlib.sha256(salt + content).hexdigest()


def defined_names(text: str) -> set[str]:
    """Roughly, what a file defines outside of classes and functions."""
    pattern = r"^(?!namespace|using \w+::)[\w\[][^(={;\n]*? (\w+) ?(?:[({=[]|: |final )"
    return set(re.findall(pattern, text, re.MULTILINE))


def batches_of(commands: dict[Path, str]) -> list[Batch]:
    batches: list[Batch] = []
    for file, command in sorted(commands.items()):
        words, text = shlex.split(command), file.read_text()
        names = defined_names(text)
        # An earlier file must not define these, nor take the name of a type that this one uses.
        own = names | set(re.findall(r"(?<![\w:])[A-Z]\w+", text))
        flags = words[1 : words.index("-o")]
        fitting = (b for b in batches if b.flags == flags and len(b.files) < LARGEST_BATCH and not b.names & own)
        batch = next(fitting, None) or Batch(flags)
        if not batch.files:
            batches.append(batch)
        batch.files.append(file)
        batch.names |= names
    return sorted(batches, key=lambda batch: -len(batch.files))


def complaints(file: Path, flags: list[str]) -> str:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--", *flags]
    done = subprocess.run([*command, "-Wno-unknown-warning-option"], capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout or done.stderr or f"clang-tidy failed on {file}\n"


def clean_files(batch: Batch) -> list[Path]:
    """Prints the findings in the others."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        print(*(file.read_text() for file in batch.files), file=joined, flush=True)
        if len(batch.files) > 1 and not complaints(Path(joined.name), batch.flags):
            return batch.files
    findings = {file: complaints(file, batch.flags) for file in batch.files}
    print(*findings.values(), sep="", end="", flush=True)
    return [file for file, text in findings.items() if not text]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / "src", ROOT / "rules", ROOT / "tests"])
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    commands = {
        Path(entry["file"]): entry["command"]
        for entry in json.loads((args.build / "compile_commands.json").read_text())
        if any(Path(entry["file"]).is_relative_to(path.resolve()) for path in args.paths)
    }
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout
    salt = version.split(b"Host CPU")[0] + (ROOT / ".clang-tidy").read_bytes()
    stamps = {file: stamp_of(file, salt) for file in commands}
    CACHE.mkdir(parents=True, exist_ok=True)
    changed = {file: command for file, command in commands.items() if not stamps[file].exists()}
    with ThreadPoolExecutor(args.jobs) as pool:
        for files in pool.map(clean_files, batches_of(changed)):
            for file in files:
                stamps[file].touch()
    faulty = sum(not stamp.exists() for stamp in stamps.values())
    print(f"clang-tidy: {faulty} of {len(commands)} files have findings")
    return 1 if faulty or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
