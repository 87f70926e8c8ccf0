#!/usr/bin/env python3
"""Run clang-tidy on the given C++ files, or on all. A file that was clean is skipped until it or a header changes."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "returnn-lint" / "tidy"


def with_headers(file: Path, found: set[Path]) -> set[Path]:
    """Adds the file and the project's headers that it includes."""
    found.add(file)
    for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
        for header in (folder / name for folder in (file.parent, ROOT / "src", ROOT, ROOT / "tests/unit")):
            if header.is_file() and header not in found:
                with_headers(header, found)
    return found


def tidy(file: Path, build: Path, salt: bytes) -> bool:
    content = b"".join(path.read_bytes() for path in sorted(with_headers(file, set())))
    stamp = CACHE / hashlib.sha256(salt + content).hexdigest()
    if stamp.exists():
        return True
    command = ["clang-tidy", "--quiet", "-p", str(build), "--extra-arg=-Wno-unknown-warning-option", str(file)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / "src", ROOT / "rules", ROOT / "tests"])
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    compiled = {Path(entry["file"]) for entry in json.loads((args.build / "compile_commands.json").read_text())}
    files = sorted(file for file in compiled if any(file.is_relative_to(path.resolve()) for path in args.paths))
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout
    salt = version.split(b"Host CPU")[0] + (ROOT / ".clang-tidy").read_bytes()
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        faulty = list(pool.map(lambda file: tidy(file, args.build, salt), files)).count(False)
    print(f"clang-tidy: {faulty} of {len(files)} files have findings")
    return 1 if faulty or not files else 0


if __name__ == "__main__":
    sys.exit(main())
