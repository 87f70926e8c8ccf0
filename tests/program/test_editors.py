"""The set-ups under editors/, in the real editors."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import BROKEN, ROOT, SOUND, needs, run, write

# Characters before the fault that take one and two units of UTF-16.
BEFORE, AFTER = (text.replace('"softmax",', '"softmax", "name_scope": "é😀"[:0],') for text in (BROKEN, SOUND))

NEOVIM = """
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics")
local found = vim.diagnostic.get(0)[1]
local marked = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
vim.fn.writefile({ found.message:match("[^\\n]*"), marked }, "seen")
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.ui.select = function(items, _, choose) choose(items[1], 1) end
vim.lsp.buf.code_action()
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == 0 end), "not fixed")
vim.cmd("write")
"""


@needs("nvim")
def test_neovim_shows_a_finding_and_applies_its_fix(tmp_path, monkeypatch):
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path))
    config = write("my exp/a.config", BEFORE)
    setup = ROOT / "editors/neovim/returnn-lint.lua"
    done = run("nvim", "--headless", "-n", "-u", setup, config, "-S", write("s.lua", NEOVIM), "+qa!", timeout=90)
    assert config.read_text() == AFTER, done.stderr
    message, marked = Path("seen").read_text().splitlines()
    assert "hiden" in message
    assert marked == '"hiden"'


@pytest.mark.packaging
@needs("npm")
def test_the_vs_code_extension_packages():
    shutil.copy(ROOT / "LICENSE", ".")
    folder = shutil.copytree(ROOT / "editors/vscode", "editors/vscode", ignore=shutil.ignore_patterns("node_modules"))
    run("npm", "ci", "--ignore-scripts", cwd=folder)
    run("npm", "run", "package", "--", "--out", "../../a.vsix", cwd=folder)
    with zipfile.ZipFile("a.vsix") as package:
        manifest = json.loads(package.read("extension/package.json"))
        parts = manifest["contributes"]
        for name in (manifest["main"], parts["grammars"][0]["path"], parts["languages"][0]["configuration"]):
            assert package.read(f"extension/{name}")
        assert b"vscode-languageclient" in package.read("extension/dist/notices.txt")


NEOVIM_ON_A_MODEL = """
local function hover()
  local place = vim.lsp.util.make_position_params(0, "utf-16")
  local answers = vim.lsp.buf_request_sync(0, "textDocument/hover", place, 30000)
  return select(2, next(answers)).result.contents.value
end
assert(vim.wait(30000, function() return #(vim.lsp.get_clients or vim.lsp.get_active_clients)() > 0 end), "no server")
local row = vim.fn.search([[x = self.subsample]])
local seen = vim.split(hover(), "\\n")
vim.fn.setline(row, (vim.fn.getline(row):gsub("features.transpose", "features[..., :9].transpose")))
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
assert(vim.wait(30000, function() return #errors() > 0 end), "no diagnostics")
table.insert(seen, errors()[1].message:match("[^\\n]*"))
vim.fn.writefile(seen, "seen")
"""


@needs("nvim")
def test_neovim_shows_the_shapes_and_faults_of_a_model(tmp_path, monkeypatch):
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path))
    shutil.copytree(ROOT / "samples/recipe", "recipe")
    shutil.copy(ROOT / "samples/valid/ctc_returnn.config", "a.config")
    write("returnn-lint.toml", 'python-path = ["recipe"]\nconfigs = ["a.config"]\n')
    setup, script = ROOT / "editors/neovim/returnn-lint.lua", write("s.lua", NEOVIM_ON_A_MODEL)
    done = run("nvim", "--headless", "-n", "-u", setup, "recipe/ctc_model.py", "-S", script, "+qa!", timeout=90)
    assert Path("seen").exists(), done.stderr
    *hover, message = Path("seen").read_text().splitlines()
    assert "[B, ceil(len(data) / 2), 256]" in "\n".join(hover)
    assert "'subsample' takes 80 channels" in message
