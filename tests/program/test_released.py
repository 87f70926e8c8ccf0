"""The files in released/ are as version 0.1.0 read and wrote them. They must never be changed."""

import json
import shutil
from pathlib import Path

import pytest
from support import lint, report

RELEASED = Path(__file__).parent / "released"
WORDING = {"message", "help", "notes", "title", "text"}


@pytest.fixture(autouse=True)
def project(scratch_folder):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


def assert_keeps(new, old, key=""):
    """Fields may be added, and sentences reworded."""
    assert type(new) is type(old), key
    if isinstance(old, dict):
        for name in old:
            assert_keeps(new[name], old[name], name)
    elif isinstance(old, list) and key not in WORDING:
        for pair in zip(new, old, strict=True):
            assert_keeps(*pair, key)
    elif key not in WORDING:
        assert new == old, key


def test_settings_baseline_and_comments_give_the_same_json():
    assert_keeps(report(status=1), json.loads((RELEASED / "report.json").read_text()))


def test_the_baseline_is_written_as_it_was():
    Path("baseline.json").unlink()
    lint("check", "old.cfg", "--write-baseline", "baseline.json")
    assert Path("baseline.json").read_bytes() == (RELEASED / "baseline.json").read_bytes()
