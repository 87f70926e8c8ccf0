"""Lets the outputs of unfinished jobs reach a config as values that the linter does not know."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_MARKER = re.compile(r"UNFINISHED_(\d+)_")


def _subclasses(base: type[object]) -> Iterator[type[object]]:
    for each in base.__subclasses__():
        yield each
        yield from _subclasses(each)


class UnfinishedVariables:
    """Each variable that is not set gives a marker, which `reveal` later turns into code that reads its file."""

    def __init__(self) -> None:
        self._files: list[str] = []

    def install(self) -> None:
        """Changes Sisyphus' classes for good, so it is only for a process that is about to end."""
        from sisyphus.delayed_ops import DelayedBase
        from sisyphus.job_path import Variable

        for delayed in set(_subclasses(DelayedBase)):
            if get := vars(delayed).get("get"):
                wrap = self._marking if issubclass(delayed, Variable) else self._keeping_marker
                setattr(delayed, "get", wrap(get))  # noqa: B010

    def _last_marker(self) -> str:
        return f"UNFINISHED_{len(self._files) - 1}_"

    def _marking(self, get: Callable[[Any], object]) -> Callable[[Any], object]:
        def marking_get(variable: Any) -> object:
            if variable.is_set():
                return get(variable)
            self._files.append(os.path.join(*Path(variable.get_path()).parts[-3:]))
            return self._last_marker()

        return marking_get

    def _keeping_marker(self, get: Callable[..., object]) -> Callable[..., object]:
        """What is computed from a marker, as by `size + 1`, is unknown too."""

        def keeping_get(*arguments: Any, **keywords: Any) -> object:
            before = len(self._files)
            try:
                result = get(*arguments, **keywords)
            except Exception:
                if len(self._files) == before:
                    raise
                return self._last_marker()
            is_kept = isinstance(result, str) and _MARKER.search(result)
            return result if len(self._files) == before or is_kept else self._last_marker()

        return keeping_get

    def reveal(self, path: Path) -> None:
        """Replaces each name and each string that holds a marker."""
        code = path.read_bytes()
        if b"UNFINISHED_" not in code:
            return
        try:
            tree = ast.parse(code)
        except SyntaxError:
            return  # The linter will say where.
        lines = code.splitlines(keepends=True)
        pieces, done = [], 0
        for node, replacement in sorted(self._replacements(tree), key=lambda each: _start(each[0])):
            start, end = (sum(map(len, lines[: line - 1])) + column for line, column in (_start(node), _end(node)))
            pieces += [code[done:start], replacement.encode()]
            done = end
        path.write_bytes(b"".join([*pieces, code[done:]]))

    def _replacements(self, parent: ast.AST) -> Iterator[tuple[ast.expr, str]]:
        for node in ast.iter_child_nodes(parent):
            if not isinstance(node, (ast.Name, ast.Constant, ast.JoinedStr)):
                yield from self._replacements(node)
            elif marker := _MARKER.search(ast.unparse(node)):
                # On a line of its own, a marker stands for code.
                run = "exec" if isinstance(parent, ast.Expr) else "eval"
                yield node, f"{run}(open({self._files[int(marker[1])]!r}).read())"


def _start(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
