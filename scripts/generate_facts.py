#!/usr/bin/env python3
"""Write the facts about RETURNN's releases to src/returnn. The source is parsed, and never imported.

    generate_facts.py returnn-1.20261022.211313-py3-none-any.whl   add a release from `pip download --no-deps returnn`
    generate_facts.py CLONE                                        add the newer commits of a git repository
    generate_facts.py --anew CLONE WHEEL...                        start from 2019; this takes some minutes
    generate_facts.py --mini FOLDER                                MiniReturnn's source, which gets no dates
    generate_facts.py --tensorflow                                 the TensorFlow 2.15 that this Python imports

returnn_facts.txt holds names, defaults and types only. It has sections in brackets and tab-separated fields.
A line begins with `since-until`: the first release that has the fact and the first that lacks it again, each as
20201130171936 for 1.20201130.171936, or empty. The next field is the key by which a section is sorted.

    [newest]                          the last release that was read
    [behavior]                        a behavior version
    [layer] [loss] [cell] [dataset]   name, Python name, bases, the classes whose `__init__` gets the options, the
                                      `Class.parameter`s that a subclass gives itself, those that it fills in
                                      where they are missing, and `open` or `closed`
    [signatures]                      class, parameter, default, type
    [options]                         name (`*` stands for a computed part), the folder that reads it, getters
    [optimizers]                      name
    [aliases]                         old module name, module
    [modules]                         module, names (`*` where they cannot be listed)

returnn_commits.txt has a release and the start of its commit's hash on each line.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path

from facts.installed_tensorflow import tensorflow_facts
from facts.release import Release, module_name
from facts.summary import Summary, summarize
from facts.timeline import Timeline
from facts.trees import Commit, Tree, commits_of, folder_tree, git, git_trees, wheel_tree

ALIASES = "returnn/__old_mod_loader__.py"
HASH_DIGITS = 10


def first_aliases(repository: Path) -> dict[str, str]:
    """The new name of each module of the time before the package."""
    added = git(repository, "log", "--diff-filter=A", "--format=%H", "--", ALIASES).decode().split()[-1]
    day = git(repository, "show", "-s", "--format=%cs", added).decode().strip()
    last = git(repository, "rev-list", "-1", f"--until={day} 23:59 +0200", "HEAD").decode().strip()
    return summarize(git(repository, "show", f"{last}:{ALIASES}")).old_modules


def add_trees(timeline: Timeline, trees: Iterable[Tree], early_aliases: dict[str, str]) -> None:
    summaries: dict[str, Summary] = {}
    for tree in trees:
        files = {
            path: file
            for path, file in tree.files.items()
            if module_name(path, early_aliases) or (path.startswith("tools/") and path.count("/") == 1)
        }
        summaries = {file.identity: summaries.get(file.identity) or summarize(file.read()) for file in files.values()}
        by_path = {path: summaries[file.identity] for path, file in files.items()}
        release = Release(by_path, by_path[ALIASES].old_modules if ALIASES in by_path else early_aliases)
        facts = list(release.facts())
        if not any(path.startswith("tools/") for path in files):  # a wheel has no tools
            facts += [fact for fact in timeline.current if fact.section == "options" and fact.head.endswith("\ttools")]
        timeline.advance(facts, tree.since or timeline.newest + 1, tree.release)
        timeline.types = release.types


def add_source(timeline: Timeline, source: Path) -> list[Commit]:
    if source.is_dir():
        add_trees(timeline, git_trees(source, timeline.newest), first_aliases(source))
        return commits_of(source)
    tree, commit = wheel_tree(source)
    if tree.release <= timeline.newest:
        raise SystemExit(f"{source} is not newer than the facts; give the sources oldest first")
    add_trees(timeline, [tree], {})
    return [commit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="*", help="wheels and git repositories, oldest first")
    parser.add_argument("--anew", action="store_true", help="forget the present facts")
    parser.add_argument("--mini", action="store_true", help="the source is a folder with MiniReturnn")
    parser.add_argument("--tensorflow", action="store_true", help="write the facts about TensorFlow")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "src/returnn", help="a folder")
    args = parser.parse_args()
    if args.tensorflow:
        timeline = Timeline()
        timeline.advance(list(tensorflow_facts()), 0, 0)
        (args.output / "tensorflow_facts.txt").write_text(timeline.text())
        return
    if not args.sources:
        parser.error("name a wheel, a repository or a folder")
    if args.mini:
        timeline = Timeline()
        add_trees(timeline, map(folder_tree, args.sources), {})
        (args.output / "mini_returnn_facts.txt").write_text(timeline.text())
        return
    facts_file, commits_file = args.output / "returnn_facts.txt", args.output / "returnn_commits.txt"
    timeline = Timeline() if args.anew else Timeline.parse(facts_file.read_text())
    lines = set() if args.anew else set(commits_file.read_text().splitlines())
    for source in args.sources:
        lines |= {f"{commit.release} {commit.name[:HASH_DIGITS]}" for commit in add_source(timeline, source)}
    facts_file.write_text(timeline.text())
    commits_file.write_text("".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
