"""RETURNN's source at one release, from a git repository, a wheel or a folder."""

from __future__ import annotations

import re
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

FIRST_DAY = "2019-01-01"


class File(NamedTuple):
    identity: str  # the same for the same content
    read: Callable[[], bytes]


class Commit(NamedTuple):
    release: int  # 20201130171936 for 1.20201130.171936
    name: str


class Tree(NamedTuple):
    release: int
    since: int | None  # the first release after the previous tree, where that is known
    files: dict[str, File]


def git(repository: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", str(repository), *arguments], check=True, capture_output=True).stdout


def commits_of(repository: Path, *flags: str) -> list[Commit]:
    """Oldest first. RETURNN names a release after the local time of its commit."""
    log = git(repository, "log", *flags, f"--since={FIRST_DAY}", "--date=format:%Y%m%d%H%M%S", "--format=%cd %H")
    lines = [line.split() for line in reversed(log.decode().splitlines())]
    return sorted((Commit(int(time), name) for time, name in lines), key=lambda commit: commit.release)


def git_trees(repository: Path, after: int) -> Iterator[Tree]:
    """The last commit of each day."""
    commits = [commit for commit in commits_of(repository, "--first-parent") if commit.release > after]
    for _, group in groupby(commits, key=lambda commit: commit.release // 1_000_000):
        day = list(group)
        listing = git(repository, "ls-tree", "-r", day[-1].name).decode()
        files = {
            path: File(blob, partial(git, repository, "cat-file", "blob", blob))
            for blob, path in re.findall(r"^100\d+ blob (\w+)\t(.*\.py)$", listing, re.MULTILINE)
        }
        yield Tree(day[-1].release, day[0].release, files)


def wheel_tree(path: Path) -> tuple[Tree, Commit]:
    wheel = zipfile.ZipFile(path)
    found = re.search(r"1\.(\d{8})\.(\d+)\+git\.(\w+)", wheel.read("returnn/_setup_info_generated.py").decode())
    if found is None:
        raise SystemExit(f"{path} does not say which release it is")
    release = int(found[1]) * 1_000_000 + int(found[2])
    files = {
        entry.filename: File(f"{entry.CRC} {entry.file_size}", partial(wheel.read, entry))
        for entry in wheel.infolist()
        if entry.filename.endswith(".py")
    }
    return Tree(release, None, files), Commit(release, found[3])


def folder_tree(folder: Path) -> Tree:
    files = {file.relative_to(folder).as_posix(): File(str(file), file.read_bytes) for file in folder.rglob("*.py")}
    return Tree(0, 0, files)
