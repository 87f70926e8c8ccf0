"""What no well-behaved client would send."""

import json

import pytest
from support import BROKEN, lint


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method, params=None, **more):
    return frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())


START, SHUTDOWN, EXIT = message("initialize", {}, id=1), message("shutdown", id=9), message("exit")
DOCUMENT = {"uri": "untitled:Untitled-1"}
OPEN = message("textDocument/didOpen", {"textDocument": {**DOCUMENT, "version": 1, "text": BROKEN}})


def answers(*messages, status=0):
    """The error code or None by request. Fails on any output that is no message."""
    rest, found = lint("server", input=b"".join(messages), text=False, status=status).stdout, {}
    while rest:
        header, rest = rest.split(b"\r\n\r\n", 1)
        size = int(header.removeprefix(b"Content-Length: "))
        reply, rest = json.loads(rest[:size]), rest[size:]
        if "method" not in reply:
            found[reply["id"]] = reply.get("error", {}).get("code")
    return found


def hover(position):
    return message("textDocument/hover", {"textDocument": DOCUMENT, "position": position}, id=2)


@pytest.mark.parametrize(
    ("sent", "wanted"),
    [
        pytest.param(frame(b"{no json"), {None: -32700}, id="no JSON"),
        pytest.param(frame(b'"\xff"'), {None: -32700}, id="no UTF-8"),
        pytest.param(b"Content-Length: x\r\n\r\n", {None: -32700}, id="no length"),
        pytest.param(frame(b"[" * 200_000 + b"]" * 200_000), {None: -32600}, id="deep"),
        pytest.param(frame(b'{"jsonrpc": "2.0", "id": 2}'), {2: -32600}, id="no method"),
        pytest.param(message("shutdown", id=[]), {None: -32600}, id="odd id"),
        pytest.param(message("initialize", {}, id=2), {2: -32600}, id="second start"),
        pytest.param(message("no/such", id="2"), {"2": -32601}, id="unknown request"),
        pytest.param(message("$/no/such"), {}, id="unknown notification"),
        pytest.param(message("textDocument/didChange", 3), {}, id="wrong notification"),
        pytest.param(hover(None), {2: -32602}, id="no position"),
        pytest.param(hover({"line": -1, "character": 0}), {2: -32602}, id="negative line"),
        pytest.param(hover({"line": 2**40, "character": 2**40}), {2: None}, id="past the end"),
    ],
)
def test_the_server_lives_on(sent, wanted):
    assert answers(START, OPEN, sent, SHUTDOWN, EXIT) == {1: None, **wanted, 9: None}


def test_life_cycle():
    position = {"line": 0, "character": 0}
    assert answers(hover(position), EXIT, status=1) == {2: -32002}
    assert answers(START, SHUTDOWN, hover(position), EXIT) == {1: None, 9: None, 2: -32600}
    assert answers(START, EXIT, SHUTDOWN, status=1) == {1: None}
    assert answers(START, OPEN[:-5], status=1) == {1: None}
