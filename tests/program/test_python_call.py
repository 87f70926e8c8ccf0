import pickle

import pytest
import returnn_lint
from support import BROKEN, RASR, SOUND, SPARE, write


def test_a_sound_config_passes():
    report = returnn_lint.check(write("a.config", SOUND))
    report.raise_if_failed()
    assert (bool(report), report.findings, report.layers, report.layers_checked) == (True, (), 2, 2)


def test_a_broken_config_stops_a_recipe():
    write("-a.config", BROKEN)
    with pytest.raises(returnn_lint.CheckFailed, match=r"a.config:6:\d+: error\[unknown-layer\]") as caught:
        returnn_lint.check("-a.config").raise_if_failed()
    [finding] = pickle.loads(pickle.dumps(caught.value)).report.findings
    assert (finding.layer, finding.line, finding.severity) == ("output", 6, "error")


def test_arguments_reach_the_program():
    assert not returnn_lint.check(write("a.config", SPARE), fail_on="note")
    config = write(
        "b.config", SOUND + "if config.value('task', '') == 'search' or config.int('n', 0):\n    assert False\n"
    )
    assert returnn_lint.check(config)
    assert not returnn_lint.check(config, task="search")
    assert not returnn_lint.check(config, overrides={"n": 3})


def test_nothing_to_check_is_no_pass():
    for path in ("gone.config", write("rasr.config", RASR)):
        with pytest.raises(returnn_lint.UsageError):
            returnn_lint.check(path)
