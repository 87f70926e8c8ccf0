import json
from typing import Any

from _data_files import unread
from _native import is_unknown
from _open_files import File, json_in


def load(fp: Any, **options: Any) -> Any:
    text = unread("a file") if is_unknown(fp) else fp.read()
    if is_unknown(text):
        return text
    text = text if isinstance(text, str) else text.decode("utf-8")
    return json_in(fp.name, text) if type(fp) is File and not options else json.loads(text, **options)
