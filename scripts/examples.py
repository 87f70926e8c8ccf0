#!/usr/bin/env python3
"""Write the Python examples of rule pages and case files to a folder, one config each."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PIECE = re.compile(r"^## ([^\n]*)$|^<!-- *(\w+): *([^\n]*?) *-->$|^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Example:
    title: str
    name: str = "example.config"
    code: str = ""
    flags: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)


def examples_in(page: Path) -> Iterator[Example]:
    """Reads the notation that docs/testing.md describes."""
    example, extra_file, prelude = Example(""), "", ""
    for title, key, value, language, code in PIECE.findall(page.read_text()):
        if title:
            example = Example(title)
        elif key == "flags":
            example.flags = value.split()
        elif key == "name":
            example.name = value
        elif key == "file":
            extra_file = value
        elif extra_file:
            example.files[extra_file], extra_file = code, ""
        elif example.title == "Prelude":
            prelude = code
        elif language == "python":
            example.code = prelude + code
            yield example
            example = Example(example.title)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    args = parser.parse_args()
    for page in args.pages:
        for number, example in enumerate(examples_in(page)):
            (args.folder / f"{page.stem}-{number}.config").write_text(example.code)


if __name__ == "__main__":
    main()
