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
