"""What a job will have around it when it runs: its RETURNN, and the places where its Python looks for modules."""

from __future__ import annotations

import os
import string
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Setting:
    """Jobs with equal settings are checked in one call of the program."""

    python_path: str
    """The job's PYTHONPATH."""
    awaited_commit: str | None
    """That of a RETURNN that another job has yet to clone."""
    engine_copy: str | None
    """The recipe's checkout of the repository that is awaited as RETURNN."""
    guessed: tuple[str, ...]
    """The repositories that are not cloned yet, and for which another version may be read."""
    awaited_packages: tuple[str, ...]
    """Those of them that are not RETURNN."""


def setting_of(job: Any) -> Setting:
    engine = _awaited_repository(job.returnn_root)
    copy = next((str(each) for each in in_recipe(engine) if (each / "rnn.py").is_file()), None) if engine else None
    awaited = {name for path in job._sis_inputs if (name := _awaited_repository(path))}
    commit = getattr(job.returnn_root.creator, "commit", None) if engine else None
    packages = tuple(sorted(awaited - {engine}))
    return Setting(_python_path(job), commit, copy, tuple(sorted(awaited)) if copy else packages, packages)


def recipe_folders() -> list[str]:
    """An entry of IMPORT_PATHS is a folder of packages if it ends in a slash, and else a package itself."""
    from sisyphus import gs

    return list(dict.fromkeys(os.path.dirname(os.path.join(gs.BASE_DIR, entry)) for entry in gs.IMPORT_PATHS))


def in_recipe(module: str) -> Iterable[Path]:
    """The places where the manager can import a top-level module from."""
    places = (Path(folder, name) for folder in recipe_folders() for name in (module, f"{module}.py"))
    return filter(Path.exists, places)


def _awaited_repository(path: Any) -> str | None:
    """The name of the repository, where the path is the output of a job that has yet to clone it."""
    url = getattr(getattr(path, "creator", None), "url", None)
    if not isinstance(url, str) or not hasattr(path.creator, "commit") or path.available():
        return None
    return os.path.basename(url.rstrip("/")).removesuffix(".git")


def _python_path(job: Any) -> str:
    """A worker clears the environment that it got from the manager, apart from what the job keeps or sets."""
    from sisyphus import gs

    name, changes = "PYTHONPATH", job._sis_environment
    # Older releases of Sisyphus lack some of these attributes.
    if name in getattr(changes, "set_vars_verbatim", ()):
        return str(changes.set_vars_verbatim[name])
    if name in getattr(changes, "set_vars", ()):
        return string.Template(str(changes.set_vars[name])).safe_substitute(os.environ)
    is_kept = not gs.CLEANUP_ENVIRONMENT or name in getattr(changes, "keep_vars", ())
    return os.environ.get(name, "") if is_kept else ""
