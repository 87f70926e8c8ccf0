"""Where a config's imports are found. Each candidate module fails in a way that names it."""

import pytest
from support import report, write

CONFIG = "#!rnn.py\nimport sys\nsys.path.insert(0, 'added')\nimport {}\nbackend = 'torch'\nget_model = None\n"
SITE = "lib/python3.11/site-packages"


def plant(path):
    return write(path, "raise ValueError('read')\n")


def read_file(name="ours", *flags, config="job/output/returnn.config", text=CONFIG, **variables):
    write(config, text.format(name))
    found = report(config, *flags, env={"PATH": "", **{key: str(value) for key, value in variables.items()}})
    return next((each["file"] for each in found["findings"] if each["rule"] == "load-error"), None)


def test_the_order_of_places(tmp_path):
    places = ["flag", "added", "job/output", "checkout", "variable", "editable"]
    modules = [plant(f"{place}/ours.py") for place in places]
    write("job/work/rnn.sh", f"#!/usr/bin/env bash\n/nowhere/bin/python3 {tmp_path}/checkout/rnn.py returnn.config")
    write(f"env/{SITE}/ours.pth", f"import nothing\n{tmp_path}/editable\n")
    for place, module in zip(places, modules, strict=True):
        assert (
            read_file("ours", "--python-path", "flag", PYTHONPATH="variable", VIRTUAL_ENV="env") == f"{place}/ours.py"
        )
        module.unlink()


@pytest.mark.parametrize("variable, value", [("VIRTUAL_ENV", "env"), ("CONDA_PREFIX", "env"), ("PATH", "a:env/bin")])
def test_the_active_python(variable, value):
    write("env/bin/python3", "")
    plant(f"env/{SITE}/i6_models/__init__.py")
    assert read_file("i6_models") is None
    assert read_file("i6_models", **{variable: value}) == f"env/{SITE}/i6_models/__init__.py"


def test_the_python_of_a_job_comes_before_the_active_one(tmp_path):
    for prefix in ("env", "cluster"):
        plant(f"{prefix}/{SITE}/i6_models/__init__.py")
    write("job/work/rnn.sh", f"{tmp_path}/cluster/bin/python3.11 -mtorch.distributed.run /returnn/rnn.py a.config")
    assert read_file("i6_models", VIRTUAL_ENV="env").startswith("cluster/")


def test_an_editable_install_with_a_finder(tmp_path):
    plant("project/ours/__init__.py")
    write(
        f"env/{SITE}/__editable___ours_1_finder.py",
        f"MAPPING: dict[str, str] = {{'ours': '{tmp_path}/project/ours'}}\n",
    )
    assert read_file(VIRTUAL_ENV="env") == "project/ours/__init__.py"


@pytest.mark.parametrize(
    "origin, record, installer, is_read",
    [
        ('{"dir_info": {}}', "", "pip", True),
        ('{"vcs_info": {}}', "", "uv", True),
        ('{"dir_info": {}}', "ours/fast.so,,\n", "pip", False),
        ('{"dir_info": {}}', "", "conda", False),
        ('{"archive_info": {}}', "", "pip", False),
        (None, "", "pip", False),
    ],
)
def test_only_own_packages_are_read(origin, record, installer, is_read):
    plant(f"env/{SITE}/ours/__init__.py")
    write(f"env/{SITE}/ours-1.dist-info/RECORD", "ours/__init__.py,,\n" + record)
    write(f"env/{SITE}/ours-1.dist-info/INSTALLER", installer)
    if origin:
        write(f"env/{SITE}/ours-1.dist-info/direct_url.json", origin)
    assert (read_file(VIRTUAL_ENV="env") is not None) == is_read
    assert (read_file(PYTHONPATH=f"env/{SITE}") is not None) == is_read


def test_a_net_dict_does_not_depend_on_the_environment():
    plant("variable/ours.py")
    assert read_file(text="#!rnn.py\nimport {}\nnetwork = ours.network\n", PYTHONPATH="variable") is None
