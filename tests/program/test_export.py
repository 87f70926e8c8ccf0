"""What `export` writes is a config that CPython and the linter read as they read its source."""

import json

from support import lint, write

HEAD = '#!rnn.py\nuse_tensorflow = True\nextern_data = {"data": {"dim": 6}}\n'


def exported(body, *flags):
    return lint("export", write("a.config", HEAD + body), *flags).stdout


def options_of(text):
    options = {}
    exec(text, options)
    return options


def test_an_epoch_becomes_a_plain_dict_with_its_overrides():
    text = exported(
        "def get_network(epoch, **kwargs):\n"
        '    wide = {"extern_data": {"data": {"dim": 9}}}\n'
        '    return {"#config": wide, "output": {"class": "linear", "from": "data", "n_out": 2 * epoch}}\n',
        "--epoch",
        3,
    )
    options = options_of(text)
    assert options["network"] == {"output": {"class": "linear", "from": "data", "n_out": 6}}
    assert options["extern_data"] == {"data": {"dim": 9}}
    assert "get_network" not in options


def test_a_function_keeps_its_variables():
    text = exported(
        "offset = 5\n"
        "def scaled(factor):\n"
        "    return lambda source, extra=offset + 1, **kwargs: source(0) * factor + offset + extra\n"
        'network = {"output": {"class": "eval", "from": "data", "eval": scaled(2)}}\n'
    )
    assert options_of(text)["network"]["output"]["eval"](source=lambda _: 10) == 31


def test_a_global_that_a_string_asks_for_is_written_too():
    text = exported(
        "def transform(x):\n    return x + 1\n"
        "code = \"self.network.get_config().typed_value('transform')(source(0))\"\n"
        'network = {"output": {"class": "eval", "from": "data", "eval": code}}\n'
    )
    assert options_of(text)["transform"](1) == 2


def test_dim_math_keeps_its_tags():
    text = exported(
        "from returnn.tensor import Dim, batch_dim\n"
        'time, size = Dim(None, name="time"), Dim(6, name="size")\n'
        'extern_data = {"data": {"dim_tags": [batch_dim, time, size]}}\n'
        'network = {"output": {"class": "linear", "from": "data", "out_dim": 2 * ((size + 1) // 2)}}\n'
    )
    shapes = json.loads(lint("shapes", write("b.config", text), "--output-format", "json").stdout)
    assert shapes["layers"]["output"]["dims"][-1]["size"] == 6


def test_an_unknown_value_is_named_and_nothing_is_written():
    body = 'import os\nnetwork = {"output": {"class": "linear", "from": "data", "n_out": int(os.environ["N"])}}\n'
    done = lint("export", write("a.config", HEAD + body), status=1)
    assert done.stdout == ""
    assert "network['output']['n_out'] depends on the environment" in done.stderr
