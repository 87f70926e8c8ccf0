# Open files. The content is known of those that are there, and are opened for reading.
from typing import Any

from _data_files import is_file, read_bytes, read_pickle, read_text, refuse_file, unread
from _native import is_unknown

_ENCODINGS = (None, "utf8", "utf-8", "utf-8-sig", "ascii")


class File:
    """Nothing is read before the code asks for it."""

    def __init__(self, name: Any, is_text: bool, is_gzip: bool, encoding: Any, rest: Any = None) -> None:
        self.name = name
        self._is_text = is_text
        self._is_gzip = is_gzip
        self._encoding = encoding
        self._newline = "\n" if is_text else b"\n"
        self._unpicklable = "a text file" if is_text else None  # RETURNN's pickler drops a binary one.
        self._rest: list[Any] = [rest]  # Unknown code that gets the file makes a list unknown, but no attribute.

    def _take(self) -> Any:
        """All that is left. The caller must say what is left afterwards."""
        rest = self._rest[0]
        if not is_unknown(rest) and rest is None:
            rest = (read_text if self._is_text else read_bytes)(self.name, self._is_gzip)
            if self._encoding == "utf-8-sig":
                rest = rest.removeprefix("\ufeff")
        self._take_unknown(rest)
        return rest

    def _whole_path(self) -> Any:
        """For a reader that takes the file from its start. Unknown where some of it was read before."""
        rest, self._rest[0] = self._rest[0], unread("the place in a file")
        is_fresh = not is_unknown(rest) and rest is None and not self._is_text
        return self.name if is_fresh else unread("a file")

    def read(self, size: Any = -1, /) -> Any:
        rest = self._take()
        end = len(rest) if size is None or size < 0 else size
        self._rest[0] = rest[end:]
        return rest[:end]

    def readline(self, size: Any = -1, /) -> Any:
        line, newline, rest = self._take().partition(self._newline)
        if size is not None and size >= 0:
            return self._rest[0]
        self._rest[0] = rest
        return line + newline

    def readlines(self, hint: Any = -1, /) -> Any:
        content = self.read()
        if is_unknown(content) or (hint is not None and hint > 0):
            return self._take_unknown(content)
        *lines, last = content.split(self._newline)
        return [line + self._newline for line in lines] + ([last] if last else [])

    def _take_unknown(self, why: Any = None) -> Any:
        self._rest[0] = why if is_unknown(why) else unread("the place in a file")
        return self._rest[0]

    def __iter__(self) -> Any:
        lines = self.readlines()
        # A loop may stop anywhere.
        self._take_unknown()
        return iter(lines)

    def __next__(self) -> Any:
        line = self.readline()
        if not is_unknown(line) and not line:
            raise StopIteration
        return line

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: Any) -> None:
        pass

    def close(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._take_unknown(self._rest[0])


def open_file(
    file: Any,
    mode: Any = "r",
    buffering: Any = -1,
    encoding: Any = None,
    errors: Any = None,
    newline: Any = None,
    *,
    is_gzip: bool = False,
    **others: Any,
) -> Any:
    content = unread("a file that the config opens")
    if is_unknown(mode):
        return content
    is_text = "t" in mode or ("b" not in mode and not is_gzip)
    if not any(is_unknown(each) for each in (encoding, newline, is_file(file))) and not others:
        encoding = encoding and encoding.lower()
        if mode in ("r", "rt", "rb") and encoding in _ENCODINGS and newline is None:
            return File(file, is_text, is_gzip, encoding)
    return File(file, is_text, is_gzip, None, content) if is_text else content


def path_of(file: Any) -> Any:
    """For a function that takes a path or an open file."""
    if is_unknown(file) or type(file) is not File:
        return file
    return unread("a file") if file._is_gzip else file._whole_path()


def unpickle(file: Any) -> Any:
    if is_unknown(file) or type(file) is not File:
        return unread("a file")
    return read_pickle(file._whole_path(), file._is_gzip)


def json_in(path: Any, text: str) -> Any:
    import json

    try:
        return json.loads(text)
    except ValueError:
        pass
    refuse_file(path, "is no JSON, or is cut off")
