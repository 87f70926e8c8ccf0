"""Keeps the docs true. With UPDATE_DOCS=1, the output in their `console` blocks is rewritten."""

import os
import re

import pytest
from support import BROKEN, ROOT, SOUND, lint, run, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def real_session(block):
    text = ""
    for command in re.findall(r"^\$ (.*)", block[1], re.MULTILINE):
        script = "exec 2>&1; " + command.removeprefix("build/")
        text += f"$ {command}\n" + run("bash", "-c", script, cwd=ROOT, status=None).stdout
    return f"```console\n{text}```"


@each_page
def test_shown_output_is_real(page):
    real = re.sub(r"```console\n(.*?)```", real_session, page.read_text(), flags=re.DOTALL)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(real)
    assert page.read_text() == real


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    assert [link for link in re.findall(r"\]\((?!http)([^)]+)", prose) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("command", ["check", "shapes", "memory", "graph", "export"])
def test_every_flag_is_documented(command):
    manual = (ROOT / "docs/commands.md").read_text()
    flags = set(re.findall(r"--[a-z-]+", lint(command, "--help").stdout))
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()


def test_the_settings_in_the_manual_are_accepted():
    write("returnn-lint.toml", re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1])
    lint("check", write("a.config", SOUND), "--write-baseline", "baseline.json")


def test_the_walk_through_ends_in_a_gate_that_passes():
    page = (ROOT / "docs/adopting.md").read_text()
    settings = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    write("returnn-lint.toml", settings)
    write("configs/old.config", BROKEN)
    for command in re.findall(r"^returnn-lint (check[^#\n]*)", page, re.MULTILINE):
        if "--write-baseline" in command:
            write("returnn-lint.toml", settings + 'baseline = "baseline.json"\n')
        assert lint(*command.split(), status=None).returncode in (0, 1)
    lint("check")
    write("configs/new.config", BROKEN)
    lint("check", status=1)
