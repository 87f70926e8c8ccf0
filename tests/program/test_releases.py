"""Which RETURNN a config is judged by."""

import sys
import zipfile
from pathlib import Path

import pytest
from support import ROOT, SOUND, lint, report, run, write

OLD = "1.20201130.171936"
OLD_DIM = SOUND + "from returnn.tf.util.data import DimensionTag\ntime = DimensionTag(description='time')\n"
NEW_OPTION = SOUND.replace('"n_out": 8', '"n_out": 8, "name_scope": "x"')
LAYERS = """\
class LayerBase:
    layer_class = None
    def __init__(self, name, network, output, n_out=None): ...
class LinearLayer(LayerBase):
    layer_class = "linear"
    def __init__(self, activation=None, gain=1, **kwargs):
        super().__init__(**kwargs)
class OurLayer(LayerBase):
    layer_class = "ours"
"""


def judged(*flags, text=SOUND, env=None):
    result = report(write("a.config", text), *flags, env=env or {})
    return result["files"][0]["returnn"], result["findings"]


def package(folder, **files):
    names = {"__init__": "", "config": "", "tf/__init__": "", "tensor/__init__": ""} | files
    for name, text in names.items():
        write(f"{folder}/returnn/{name.replace('__in__', '/')}.py", text)


@pytest.mark.parametrize("spelling", [OLD, f"{OLD}+git.3229809", "3229809", " 3229809 "])
def test_a_release_is_named_by_version_or_commit(spelling):
    assert judged("--returnn-version", spelling)[0] == {"version": OLD, "chosen_by": "setting", "behavior_version": 0}


@pytest.mark.parametrize("value", ['"2020-11-30"', "2020-11-30", '"2020-11"'])
def test_the_setting_takes_a_date_and_the_flag_wins(value):
    write("returnn-lint.toml", f"returnn-version = {value}\n")
    assert judged()[0]["version"].startswith("1.20201130.")
    assert judged("--returnn-version", "2022-06-27")[0]["version"].startswith("1.20220627.")


@pytest.mark.parametrize("value", ["1.0.0", "2020-13-01", "2001-01-01", "0000000", "32298", "", "9" * 30])
def test_a_wrong_release_is_a_wrong_call(value):
    write("a.config", SOUND)
    assert "--returnn-version" in lint("check", "a.config", "--returnn-version", value, status=2).stderr
    assert "--upgrade-to" in lint("check", "a.config", "--upgrade-to", value, status=2).stderr
    write("returnn-lint.toml", f'returnn-version = "{value}"\n')
    assert "returnn-lint.toml:1:19" in lint("check", "a.config", status=2).stderr


@pytest.mark.parametrize(
    ("files", "basis"),
    [
        ({"returnn/_setup_info_generated.py": f"version = '{OLD}'\n"}, "metadata"),
        ({f"returnn-{OLD}.dist-info/METADATA": ""}, "metadata"),
        ({".git/HEAD": "3229809\n"}, "checkout"),
        ({".git/HEAD": "ref: refs/heads/a\n", ".git/refs/heads/a": "3229809\n"}, "checkout"),
        ({".git/HEAD": "ref: refs/heads/a\n", ".git/packed-refs": "3229809 refs/heads/a\n"}, "checkout"),
        ({".git": "gitdir: ../store\n", "../store/HEAD": "3229809\n"}, "checkout"),
    ],
)
def test_the_returnn_that_is_found_decides(files, basis):
    package("lib")
    for name, text in files.items():
        write(f"lib/{name}", text)
    returnn, findings = judged(text=NEW_OPTION, env={"PYTHONPATH": "lib"})
    assert (returnn["version"], returnn["chosen_by"]) == (OLD, basis)
    assert [finding["rule"] for finding in findings] == ["unknown-option"]


def test_version_one_is_not_believed():
    package("lib", _setup_info_generated="version = '1.0.0'\n")
    write("lib/returnn-1.0.0.dist-info/METADATA", "")
    returnn, _ = judged("--python-path", "lib")
    assert returnn["chosen_by"] == "source"
    assert returnn["version"].startswith("1.202302")  # when returnn.tensor came


def test_a_recipe_folder_of_that_name_is_no_returnn():
    write("returnn/__init__.py", "")
    write("returnn/config.py", "")
    assert judged()[0]["chosen_by"] == "newest"


def test_what_a_fork_has_is_no_error():
    package("lib", tf__in__layers__in__basic=LAYERS, datasets__in__ours="class OurDataset: ...\ndef helper(): ...\n")
    text = SOUND.replace('"n_out": 8', '"n_out": 8, "gain": 2').replace("softmax", "ours")
    text += "from returnn.datasets.ours import helper\ntrain = {'class': 'OurDataset'}\n"

    def faults(text, *flags):
        return sorted(each["rule"] for each in judged(*flags, text=text)[1] if each["severity"] != "note")

    assert faults(text) == ["invalid-dataset", "load-error", "unknown-layer-class", "unknown-option"]
    assert faults(text, "--python-path", "lib") == []
    assert faults(text.replace("gain", "gian").replace("helper", "other"), "--python-path", "lib") == [
        "load-error",
        "unknown-option",
    ]


def test_a_finding_says_until_when_and_is_fixed_for_all_releases():
    _, [finding] = judged(text=OLD_DIM)
    assert finding["notes"] == ["RETURNN accepted this until 2023-02-24; set `returnn-version` if you run an older one"]
    lint("check", "a.config", "--fix")
    assert "DimensionTag(dimension=None, description='time')" in Path("a.config").read_text()
    lint("check", "a.config", "--returnn-version", OLD)


def test_auto_takes_the_newest_release_that_fits():
    returnn, findings = judged("--returnn-version", "auto", text=OLD_DIM)
    assert (returnn["version"][:9], returnn["chosen_by"], findings) == ("1.2023022", "auto", [])
    assert judged("--returnn-version", "auto")[0]["version"] == judged()[0]["version"]
    _, findings = judged("--returnn-version", "auto", text=OLD_DIM + "import returnn.torch.distributed\n")
    assert len(findings) == 1


def test_the_fixes_of_an_upgrade_keep_the_network():
    text = SOUND.replace(
        '{"class": "linear", "from": "data",', '{"class": "conv", "filter_size": [3], "padding": "same",'
    ).replace(
        '"from": "hidden", "n_out": 10},',
        '"from": "norm", "n_out": 10},\n"norm": {"class": "batch_norm", "from": "hidden"},',
    )
    write("a.config", text)
    before = lint("shapes", "a.config").stdout
    assert "from behavior_version 0 to 12" in lint("check", "a.config", "--upgrade-to", "12", status=1).stdout
    lint("check", "a.config", "--upgrade-to", "12", "--fix")
    assert lint("shapes", "a.config", "--set", "behavior_version=12").stdout == before


def test_an_upgrade_is_not_hidden_by_the_installed_release():
    package(
        "lib", _setup_info_generated=f"version = '{OLD}'\n", tf__in__layers__in__basic=LAYERS.replace("ours", "fsa")
    )
    returnn, findings = judged("--python-path", "lib", "--upgrade-to", "newest", text=SOUND.replace("softmax", "fsa"))
    assert returnn["upgraded_from"]["version"] == OLD
    assert [finding["rule"] for finding in findings if finding["severity"] == "error"] == ["unknown-layer-class"]


def test_the_generator_dates_what_a_wheel_adds_and_removes():
    write("returnn_facts.txt", "#\n[newest]\n-\t20300101000000\n[modules]\n-\treturnn.gone\tname\n")
    write("returnn_commits.txt", "")
    with zipfile.ZipFile("a.whl", "w") as wheel:
        wheel.writestr("returnn/_setup_info_generated.py", "long_version = '1.20300102.5+git.abcdef0'")
        wheel.writestr("returnn/tf/layers/basic.py", "raise SystemExit\n" + LAYERS)
    run(sys.executable, ROOT / "scripts/generate_facts.py", "a.whl", "--output", ".")
    lines = Path("returnn_facts.txt").read_text().splitlines()
    assert "-20300102000005\treturnn.gone\tname" in lines
    assert "20300101000001-\tlinear\tLinearLayer\tLayerBase\tLinearLayer LayerBase\t\t\tclosed" in lines
    assert "20300101000001-\tLinearLayer\tgain\t1" in lines
    assert Path("returnn_commits.txt").read_text() == "20300102000005 abcdef0\n"
