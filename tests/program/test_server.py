"""The real server, through pytest-lsp, which also holds its answers against the client's capabilities."""

import asyncio
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from support import BROKEN, FIXABLE, PROGRAM, PYTHON, RASR, ROOT, SOUND, needs_plain_build, write

pytestmark = pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")

NESTED = """\
#!rnn.py
from returnn.tensor import Dim, batch_dim
use_tensorflow = True
time_dim, in_dim = Dim(None, name="time"), Dim(40, name="in")
extern_data = {"data": {"dim_tags": [batch_dim, time_dim, in_dim]}, "extra": {"dim": 3, "shape": (3,)}}
network = {
    "conv": {"class": "conv", "from": "data", "filter_size": (3,), "strides": 2, "padding": "same", "n_out": 8},
    "mean": {"class": "reduce", "mode": "mean", "axis": "T", "from": "conv"},
    "loop": {"class": "rec", "from": "conv", "unit": {
        "state": {"class": "linear", "n_out": 5, "from": ["prev:state", "base:mean", "data:source"]},
        "output": {"class": "copy", "from": "state"},
    }},
    "output": {"class": "copy", "name_scope": "é😀"[:0], "from": ["loop/state", "conv", "data:extra"]},
}
"""


class Buffer:
    """A document as an editor holds it. A place is given as text around a `|`."""

    def __init__(self, client, text, name="my exp/größe%20.config"):
        self.client, self.text, self.version = client, text, 1
        self.uri = Path(name).absolute().as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "python", self.version, text))
        )

    def position(self, offset):
        lines = self.text[:offset].split("\n")
        width = len(lines[-1].encode()) if self.client.utf8 else len(lines[-1].encode("utf-16-le")) // 2
        return types.Position(len(lines) - 1, width)

    def offset(self, position):
        return next(at for at in range(len(self.text) + 1) if self.position(at) == position)

    def at(self, place):
        offset = self.text.index(place.replace("|", "")) + place.index("|")
        return {"text_document": self.id, "position": self.position(offset)}

    def marked(self, area):
        return self.text[self.offset(area.start) : self.offset(area.end)]

    def whole(self):
        return types.Range(self.position(0), self.position(len(self.text)))

    def change(self, area, new):
        self.text = self.text[: self.offset(area.start)] + new + self.text[self.offset(area.end) :]
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        edit = types.TextDocumentContentChangePartial(area, new)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [edit]))

    def replace(self, old, new):
        start = self.text.index(old)
        self.change(types.Range(self.position(start), self.position(start + len(old))), new)

    def apply(self, workspace_edit):
        for edit in sorted(workspace_edit.changes[self.uri], key=lambda edit: edit.range.start, reverse=True):
            self.change(edit.range, edit.new_text)

    async def symbols(self):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.id))

    async def diagnostics(self):
        await self.symbols()  # The server publishes before it answers.
        return list(self.client.diagnostics[self.uri])

    async def rules(self):
        return [each.code for each in await self.diagnostics()]

    async def comes_to(self, rules):
        """Without a request that would prompt the server."""
        for _ in range(3000):
            if [each.code for each in self.client.diagnostics.get(self.uri, [None]) if each] == rules:
                return
            await asyncio.sleep(0.01)
        pytest.fail(f"expected {rules}, not {self.client.diagnostics}")

    async def hover(self, place):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.at(place)))
        return found and found.contents.value

    async def hints(self):
        found = await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, self.whole()))
        return [(self.text[: self.offset(hint.position)].split()[-1], hint.label) for hint in found]

    async def completions(self, place):
        found = await self.client.text_document_completion_async(types.CompletionParams(**self.at(place)))
        return {item.label: item for item in found}

    async def actions(self, only=None):
        context = types.CodeActionContext([], only)
        return await self.client.text_document_code_action_async(types.CodeActionParams(self.id, self.whole(), context))

    async def rename(self, place, name):
        self.apply(await self.client.text_document_rename_async(types.RenameParams(new_name=name, **self.at(place))))


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(server_command=[str(PROGRAM), "server"]),
    params=["visual-studio-code", "neovim"],
)
async def client(request, lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities(request.param)
    answer = await lsp_client.initialize_session(types.InitializeParams(capabilities))
    lsp_client.utf8 = answer.capabilities.position_encoding == "utf-8"
    assert lsp_client.utf8 == (request.param == "neovim")
    lsp_client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: None)
    yield
    await lsp_client.shutdown_session()


async def test_diagnostics_follow_the_unsaved_buffer(client):
    write("my exp/größe%20.config", SOUND)
    buffer = Buffer(client, NESTED.replace('"conv", "data:extra"', '"cnv", "data:extra"'))
    await buffer.comes_to(["unknown-layer"])
    [found] = await buffer.diagnostics()
    assert (buffer.marked(found.range), found.severity) == ('"cnv"', types.DiagnosticSeverity.Error)
    buffer.replace("cnv", "conv")
    await buffer.comes_to([])
    buffer.replace('"mode": "mean"', '"mode": "mean", "mode": "max"')
    await buffer.comes_to(["duplicate-option"])
    client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))
    await buffer.comes_to([])


async def test_related_locations(client):
    buffer = Buffer(client, FIXABLE)
    [found] = await buffer.diagnostics()
    assert any("out" in buffer.marked(each.location.range) for each in found.related_information)


async def test_other_files_get_no_diagnostics(client):
    write("returnn-lint.toml", 'exclude = ["old"]')
    others = {"a.py": PYTHON, "b.py": "def broken(:\n", "c.py": "#!/usr/bin/python\n" + PYTHON, "rasr.config": RASR}
    others |= {"Untitled-1": 'device = "cuda"\n', "d.pyi": "device: str\n", "tool": "#!/usr/bin/python\n" + PYTHON}
    for name, text in (others | {"old/a.config": BROKEN}).items():
        assert await Buffer(client, text, name).rules() == [], name


async def test_a_config_needs_no_extension(client):
    assert await Buffer(client, BROKEN, "Untitled-1").rules() == ["unknown-layer"]


async def test_code_actions_pass_the_gate(client):
    buffer = Buffer(client, FIXABLE + 'batch_size = network["output"]["n_out"]\n')
    assert [action.title for action in await buffer.actions()] == ["suppress this finding (unassigned-static-dim)"]


async def test_changed_settings_are_noticed(client):
    buffer = Buffer(client, BROKEN)
    await buffer.comes_to(["unknown-layer"])
    write("returnn-lint.toml", 'ignore = ["unknown-layer"]')
    await buffer.comes_to([])
    write("returnn-lint.toml", "ignor = []")
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    assert "did you mean 'ignore'" in (await buffer.diagnostics())[0].message


async def test_changed_modules_are_noticed(client):
    module = write("names.py", "layer = {'class': 'copy', 'from': 'hidden'}\n")
    buffer = Buffer(client, SOUND + "from names import layer\nnetwork['output'] = layer\n", "a.config")
    assert await buffer.rules() == []
    unsaved = Buffer(client, module.read_text().replace("hidden", "hiden"), module)
    [found] = await buffer.diagnostics()
    assert found.related_information[0].location.uri == unsaved.uri
    client.text_document_did_close(types.DidCloseTextDocumentParams(unsaved.id))
    await buffer.comes_to([])
    write(module, unsaved.text)
    await buffer.comes_to(["unknown-layer"])


async def test_hover(client):
    buffer = Buffer(client, NESTED)
    layer = await buffer.hover('"co|nv": {')
    assert all(part in layer for part in ("conv", "ceil(time / 2)", "float32", "960 parameters")), layer
    assert await buffer.hover('"c|onv", "data:extra"') == layer
    assert "`loop/state`: linear" in await buffer.hover("pr|ev:state")
    assert "`loop`: rec" in await buffer.hover("lo|op/state")
    assert "int|Sequence[int] = 1" in await buffer.hover('"stri|des"')
    dim = await buffer.hover('Di|m(40, name="in")')
    assert all(part in dim for part in ("size 40", "`data:data`")), dim
    assert await buffer.hover("use_ten|sorflow") is None


async def test_hover_on_the_variable_of_a_dim(client):
    buffer = Buffer(client, FIXABLE.replace('"n_out": 7', '"out_dim": out_dim'))
    for place in ("out_|dim = Dim", "time_dim, out_|dim}"):
        text = await buffer.hover(place)
        assert all(part in text for part in ("size 7", "`output`")), text
    assert await buffer.hover("in_|dim = Dim") is None  # What follows the = is the time's.


async def test_half_typed_code_keeps_the_last_shapes(client):
    buffer = Buffer(client, SOUND)
    hints = await buffer.hints()
    assert [(name, label[-4:]) for name, label in hints] == [('"hidden"', ", 8]"), ('"output"', " 10]")]
    buffer.replace("network = {\n", 'network = {\n    "né": {"class": \n')
    buffer.replace("10},\n}", "10},\n\n}")
    assert await buffer.rules() == ["syntax-error"]
    assert await buffer.hints() == hints
    assert "328 parameters" in await buffer.hover('"from": "hid|den"')
    with pytest.raises(JsonRpcException, match="cannot be read"):
        await buffer.rename('"hid|den"', "other")


@pytest.mark.parametrize(
    ("place", "key"),
    [
        ("prev:sta|te", '"state"'),
        ("base:me|an", '"mean"'),
        ("lo|op/state", '"loop"'),
        ("loop/st|ate", '"state"'),
        ("data:ex|tra", '"extra"'),
    ],
)
async def test_definition(client, place, key):
    buffer = Buffer(client, NESTED)
    [target] = await client.text_document_definition_async(types.DefinitionParams(**buffer.at(place)))
    assert (target.uri, buffer.offset(target.range.start)) == (buffer.uri, NESTED.index(key + ": {"))


async def test_references_and_rename(client):
    buffer = Buffer(client, NESTED)
    params = types.ReferenceParams(types.ReferenceContext(include_declaration=False), **buffer.at('"sta|te": {'))
    assert [buffer.marked(each.range) for each in await client.text_document_references_async(params)] == ["state"] * 3
    name = await client.text_document_prepare_rename_async(types.PrepareRenameParams(**buffer.at("loop/st|ate")))
    assert buffer.marked(name) == "state"
    await buffer.rename("loop/st|ate", "states")
    await buffer.rename('"lo|op"', "decoder")
    assert buffer.text == NESTED.replace("state", "states").replace("loop", "decoder")
    await buffer.rename("base:me|an", "pooled")
    assert '"mode": "mean"' in buffer.text
    assert await buffer.rules() == []


@pytest.mark.parametrize(
    ("text", "place", "name", "reason"),
    [
        (SOUND.replace('"from": "hidden"', '"from": "hid%s" % "den"'), '"hid|den"', "a", "computed in line 6"),
        (SOUND + 'if False: network["hidden"]["dropout"] = 0.1\n', '"hid|den"', "a", "line 8 may name"),
        (SOUND, '"out|put"', "a", "meaning of its own"),
        (SOUND, '"hid|den"', "a/b", "cannot be the name"),
        (NESTED, "base:me|an", "conv", "already"),
    ],
    ids=["computed", "subscript", "output", "slash", "taken"],
)
async def test_rename_is_refused_with_a_reason(client, text, place, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await Buffer(client, text).rename(place, name)


async def test_symbols(client):
    buffer = Buffer(client, NESTED)
    symbols = await buffer.symbols()
    assert [symbol.name for symbol in symbols] == ["conv", "mean", "loop", "output"]
    assert [symbol.name for symbol in symbols[2].children] == ["state", "output"]
    assert buffer.marked(symbols[2].children[1].range) == '"output": {"class": "copy", "from": "state"}'


async def test_completion(client):
    buffer = Buffer(client, NESTED)
    assert {"linear", "conv", "rec"} <= (await buffer.completions('"class": "red|uce"')).keys()
    assert {"same", "valid"} <= (await buffer.completions('"padding": "|same"')).keys()
    inner = (await buffer.completions('"from": "|state"')).keys()
    assert {"state", "prev:state", "base:conv"} <= inner
    assert not {"conv", "output"} & inner
    assert await buffer.completions('"dim": 3, "|shape"') == {}

    buffer.replace('    "mean": {', '    "new": {"class": "pool", "po\n    "mean": {')
    options = await buffer.completions('"pool", "po|')
    assert {"pool_size", "from", "dropout"} <= options.keys()
    assert not {"class", "filter_size", "sources"} & options.keys()
    assert buffer.marked(options["pool_size"].text_edit.range) == "po"
    buffer.replace('"po\n', '"from": },\n')
    layers = await buffer.completions('"from": |},')
    assert {"conv", "mean", "data:extra"} <= layers.keys()
    assert not {"new", "state"} & layers.keys()
    assert layers["conv"].text_edit.new_text == '"conv"'


async def test_completion_of_activations_and_loss_options(client):
    buffer = Buffer(client, SOUND.replace('"n_out": 10', '"loss": "ce", "loss_opts": {"scale": 2, "lab"}'))
    assert {"relu", "swish"} <= (await buffer.completions('"re|lu"')).keys()
    options = (await buffer.completions('"lab|"')).keys()
    assert "label_smoothing" in options
    assert not {"scale", "base_network", "n_out"} & options


async def test_completion_outside_the_network(client):
    more = 'backend = "torch"\nbatch_s\ntrain = {"class": "HDFDataset", "fi"}\noptimizer = {"class": "adamw", "be"}\n'
    buffer = Buffer(client, SOUND + more)
    options = await buffer.completions("batch_s|")
    assert options["batch_size"].text_edit.new_text == "batch_size"
    assert {"HDFDataset", "OggZipDataset"} <= (await buffer.completions('"HDF|Dataset"')).keys()
    assert {"files", "seq_ordering"} <= (await buffer.completions('"fi|"')).keys()
    assert {"adam", "sgd"} <= (await buffer.completions('"adam|w"')).keys()
    assert {"betas", "weight_decay"} <= (await buffer.completions('"be|"')).keys()


async def test_hover_on_a_class_lists_its_options(client):
    buffer = Buffer(client, NESTED)
    hover = await client.text_document_hover_async(types.HoverParams(**buffer.at('"class": "co|nv"')))
    assert "`filter_size`" in hover.contents.value


async def test_code_actions(client):
    for text, choice in ((FIXABLE, 0), (BROKEN, 0), (BROKEN, 1)):
        buffer = Buffer(client, text)
        actions = await buffer.actions()
        assert [action.is_preferred for action in actions] == [text == FIXABLE, False]
        assert not await buffer.actions(only=["refactor"])
        buffer.apply(actions[choice].edit)
        assert await buffer.rules() == []
        assert ("# returnn-lint: ignore[unknown-layer]" in buffer.text) == (choice == 1)


MODEL = (ROOT / "samples/recipe/ctc_model.py").read_text()
MODEL_CONFIG = (ROOT / "samples/valid/ctc_returnn.config").read_text()


async def test_a_model_is_checked_through_an_open_config(client):
    write("shared/ctc_model.py", MODEL)
    Path("ctc_model.py").symlink_to("shared/ctc_model.py")
    module = Buffer(client, MODEL.replace("self.output(x)", "self.outptu(x)"), "shared/ctc_model.py")
    assert await module.rules() == []
    config = Buffer(client, MODEL_CONFIG, "a.config")
    await module.comes_to(["model-error"])
    [found] = await module.diagnostics()
    assert (module.marked(found.range), "a.config" in found.message) == ("self.outptu", True)
    module.replace("outptu", "output")
    assert "model-error" not in await module.rules() + await config.rules()
    config.replace("features=80", "features=40")
    await module.comes_to(["shape-mismatch"])


async def test_a_module_shows_its_share_of_the_memory(client):
    write("returnn-lint.toml", 'configs = ["*.config"]\ngpu-memory = 24\n')
    write("b.config", MODEL_CONFIG)
    module = Buffer(client, MODEL, write("ctc_model.py", MODEL))
    assert "1% of the memory for a batch of 10 sequences" in await module.hover("nn.Lin|ear(width, labels")


async def test_a_model_shows_its_shapes_through_a_listed_config(client):
    write("returnn-lint.toml", 'configs = ["*.config"]\n')
    write("a.config", SOUND)
    write("b.config", MODEL_CONFIG)
    module = Buffer(client, MODEL, write("ctc_model.py", MODEL))
    hints = dict(await module.hints())
    assert (hints["lengths"], hints["normed"]) == ("[B]", "[B, ceil(len(data) / 2), 256]")
    assert "bool" in await module.hover("is_pad|ding = ")
    assert "`output`: Linear, 13,107 parameters" in await module.hover("nn.Lin|ear(width, labels")
    module.replace("normed = self.norm(x)", "normed = self.norm(x")
    assert await module.rules() != []
    assert dict(await module.hints())["lengths"] == "[B]"


SEARCH = """

def search(*, model, extern_data, **_):
    frames = extern_data["data"].raw_tensor.unfold(1, 40, 16)
    best = frames.argmax(-1)


def score(*, model, extern_data, **_):
    total = extern_data["data"].raw_tensor.sum(-1)
"""


async def test_a_module_is_checked_through_the_configs_that_reach_its_code(client):
    write("returnn-lint.toml", 'configs = ["*.config"]\n')
    for number in range(30):
        write(f"a{number}.config", MODEL_CONFIG)
    for step in ("search", "score"):
        write(f"{step}.config", MODEL_CONFIG + f"from ctc_model import {step} as forward_step\ntask = 'forward'\n")
    text = MODEL + SEARCH.replace("argmax", "argmx").replace(".sum", ".summ")
    module = Buffer(client, text, write("ctc_model.py", text))
    await module.comes_to(["model-error"] * 2)
    module.replace("argmx", "argmax")
    [found] = [each for each in await module.diagnostics() if each.code == "model-error"]
    assert "score.config" in found.message
    assert dict(await module.hints())["best"] == "[B, T1, 80]"
    assert "`T1 = ceil((len(data) - 39) / 16)`" in await module.hover("be|st = ")
    module.replace(".summ", ".sum")
    module.replace("self.output(x)", "self.outptu(x)")
    [found] = [each for each in await module.diagnostics() if each.code == "model-error"]
    assert module.marked(found.range) == "self.outptu"


@needs_plain_build
async def test_memory_is_given_back_after_an_oversized_edit(client):
    def megabytes():
        return int(Path(f"/proc/{client._server.pid}/statm").read_text().split()[1]) * 4096 >> 20

    buffer = Buffer(client, SOUND)
    await buffer.rules()
    before = megabytes()
    for text in SOUND + "".join(f"v{n} = {{'a': {n}}}\n" for n in range(200_000)) + "#" * 40_000_000, SOUND:
        document = types.VersionedTextDocumentIdentifier(version=2, uri=buffer.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await buffer.rules()
    for _ in range(300):
        if megabytes() < before + 80:  # The allocator keeps a segment or two.
            return
        await asyncio.sleep(0.1)
    pytest.fail(f"{megabytes()} MB are kept, after {before} MB before the edit")
