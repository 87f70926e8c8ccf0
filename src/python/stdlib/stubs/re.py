from typing import Any

import _native
from _native import generic_alias, is_unknown, unknown

NOFLAG = 0
I = IGNORECASE = 2  # noqa: E741
M = MULTILINE = 8
S = DOTALL = 16
U = UNICODE = 32
X = VERBOSE = 64
A = ASCII = 256


class error(Exception):
    pass


class Match:
    __class_getitem__: Any = classmethod(generic_alias)
    lastindex = lastgroup = pos = endpos = regs = unknown("a rare attribute of a match")

    def __init__(self, pattern: Any, string: str, spans: Any, names: dict[str, int]) -> None:
        self.re = pattern
        self.string = string
        self._spans = spans
        self._names = names

    def span(self, group: Any = 0, /) -> Any:
        number = self._names.get(group, -1) if isinstance(group, str) else group
        if not 0 <= number < len(self._spans):
            raise IndexError(f"the pattern has no group {group!r}")
        return self._spans[number]

    def start(self, group: Any = 0, /) -> Any:
        return self.span(group)[0]

    def end(self, group: Any = 0, /) -> Any:
        return self.span(group)[1]

    def __getitem__(self, group: Any, default: Any = None) -> Any:
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, first: Any = 0, /, *more: Any) -> Any:
        return tuple([self[each] for each in (first, *more)]) if more else self[first]

    def groups(self, default: Any = None) -> Any:
        return tuple([self.__getitem__(number, default) for number in range(1, len(self._spans))])

    def groupdict(self, default: Any = None) -> Any:
        return {name: self.__getitem__(name, default) for name in sorted(self._names, key=self._names.__getitem__)}

    def expand(self, template: str) -> Any:
        result, escaped, rest = template.partition("\\")
        while escaped:
            if rest.startswith("g<") and ">" in rest:
                name, _, rest = rest[2:].partition(">")
                result += self.__getitem__(int(name) if name.isdigit() else name, "")
            elif rest[:1].isdigit() and rest[0] != "0" and not rest[1:2].isdigit():
                result += self.__getitem__(int(rest[0]), "")
                rest = rest[1:]
            elif rest[:1] in ("n", "t", "\\"):
                result += {"n": "\n", "t": "\t"}.get(rest[0], "\\")
                rest = rest[1:]
            else:
                return unknown("a rare replacement")
            plain, escaped, rest = rest.partition("\\")
            result += plain
        return result


class Pattern:
    __class_getitem__: Any = classmethod(generic_alias)
    flags = groups = groupindex = scanner = unknown("a rare attribute of a pattern")

    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def _find(self, string: Any, start: int, end: Any, mode: str) -> Any:
        if not isinstance(self.pattern, str):
            return unknown("a pattern of bytes")
        found = _native.match(self.pattern, self._flags, string[:end], start, mode)
        return found if is_unknown(found) or found is None else Match(self, string, *found)

    def search(self, string: Any, pos: int = 0, endpos: Any = None) -> Any:
        return self._find(string, pos, endpos, "search")

    def match(self, string: Any, pos: int = 0, endpos: Any = None) -> Any:
        return self._find(string, pos, endpos, "match")

    def fullmatch(self, string: Any, pos: int = 0, endpos: Any = None) -> Any:
        return self._find(string, pos, endpos, "fullmatch")

    def _all(self, string: Any, most: int = 0, start: int = 0, end: Any = None) -> Any:
        matches: list[Any] = []
        mode = "search"
        while most == 0 or len(matches) < most:
            found = self._find(string, start, end, mode)
            if is_unknown(found):
                return found
            if found is None:
                break
            matches.append(found)
            start = found.end()
            mode = "after_empty" if found.start() == start else "search"
        return matches

    def finditer(self, string: Any, pos: int = 0, endpos: Any = None) -> Any:
        return iter(self._all(string, 0, pos, endpos))

    def findall(self, string: Any, pos: int = 0, endpos: Any = None) -> Any:
        rows = [each.groups("") or (each[0],) for each in self._all(string, 0, pos, endpos)]
        return [row[0] if len(row) == 1 else row for row in rows]

    def _pieces(self, string: Any, most: int, between: Any) -> Any:
        matches = self._all(string, most)
        if is_unknown(matches):
            return matches
        pieces = []
        done = 0
        for each in matches:
            pieces += [string[done : each.start()], *between(each)]
            done = each.end()
        return [*pieces, string[done:]]

    def split(self, string: Any, maxsplit: int = 0) -> Any:
        return self._pieces(string, maxsplit, Match.groups)

    def subn(self, repl: Any, string: Any, count: int = 0) -> Any:
        pieces = self._pieces(string, count, lambda each: [(repl(each) or "") if callable(repl) else each.expand(repl)])
        return "".join(pieces), len(pieces) // 2

    def sub(self, repl: Any, string: Any, count: int = 0) -> Any:
        return self.subn(repl, string, count)[0]


def compile(pattern: Any, flags: int = 0) -> Any:
    return pattern if is_unknown(pattern) or isinstance(pattern, Pattern) else Pattern(pattern, flags)


def search(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).search(string)


def match(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).fullmatch(string)


def finditer(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).finditer(string)


def findall(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).findall(string)


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: str) -> str:
    return "".join(["\\" + each if each in "#$&()*+-.?[\\]^{|}~ \t\n\r\v\f" else each for each in pattern])
