import re
from typing import Any

from _native import unknown


def fnmatchcase(name: str, pat: str) -> Any:
    if "[" in pat:
        return unknown("a pattern with [...]")
    wildcards = {"*": ".*", "?": "."}
    return re.fullmatch("".join(wildcards.get(each) or re.escape(each) for each in pat), name, re.DOTALL) is not None


fnmatch = fnmatchcase


def filter(names: Any, pat: str) -> Any:
    return [name for name in names if fnmatchcase(name, pat)]
