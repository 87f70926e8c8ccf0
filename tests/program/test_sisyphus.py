"""returnn_lint.sisyphus against the real Sisyphus and i6_core.

SISYPHUS_ROOT and I6_CORE_ROOT name their checkouts, and SISYPHUS_PYTHON a Python that has their requirements. With
RETURNN_PYTHON and RETURNN_ROOT, the manager runs a real training, and otherwise a script in its place.
"""

import os
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
from checkpoint_cases import JOB
from support import RETURNN, ROOT, needs_returnn, run, write

PYTHON = os.environ.get("SISYPHUS_PYTHON", sys.executable)
pytestmark = pytest.mark.skipif(
    not {"SISYPHUS_ROOT", "I6_CORE_ROOT"} <= set(os.environ), reason="needs SISYPHUS_ROOT and I6_CORE_ROOT"
)

FAKE_TRAINING = """\
import pathlib, sys
pathlib.Path("learning_rates").write_text("{1: EpochData(learningRate=0.1, error={'train_score': 1, 'dev_score': 1})}")
"""

PRELUDE = """\
import copy, os, pickle
from sisyphus import gs, tk
from sisyphus.delayed_ops import DelayedFormat
from sisyphus.hash import sis_hash_helper
from i6_core.returnn import *
from config import CountLabelsJob, training
from i6_core.returnn.config import ReturnnConfigV2
from returnn_lint.sisyphus import *

labels = CountLabelsJob().out_count
where = dict(returnn_python_exe=tk.Path("/usr/bin/python3"), returnn_root=tk.Path("/nowhere/returnn"))
base = {"use_tensorflow": True, "extern_data": {"data": {"dim": 9}, "classes": {"dim": labels, "sparse": True}}}

def net(**options):
    return {"output": {"class": "softmax", "from": "data", "loss": "ce", "target": "classes", **options}}

def train(config, **options):
    return ReturnnTrainingJob(config, **{**where, **options})

def rules(job):
    return [each.rule for each in check_job(job).findings if each.severity != "note"]
"""


@pytest.fixture(autouse=True)
def setup_folder(scratch_folder, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples/sisyphus", ".", dirs_exist_ok=True)
    Path("recipe").mkdir()
    Path("recipe/i6_core").symlink_to(os.environ["I6_CORE_ROOT"])
    monkeypatch.setenv("PYTHONPATH", f"{ROOT / 'python'}:{os.environ['SISYPHUS_ROOT']}:{tmp_path / 'recipe'}")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    if not {"RETURNN_PYTHON", "RETURNN_ROOT"} <= set(os.environ):
        monkeypatch.setenv("RETURNN_PYTHON", sys.executable)
        monkeypatch.setenv("RETURNN_ROOT", str(write("fake/rnn.py", FAKE_TRAINING).parent))


def recipe(code):
    return run(PYTHON, write("check.py", PRELUDE + textwrap.dedent(code)), timeout=300)


def test_the_manager_stops_the_broken_training_and_finishes_the_sound_one():
    sis = Path(os.environ["SISYPHUS_ROOT"], "sis")
    Path("work").mkdir()
    done = run(PYTHON, sis, "manager", "-r", status=None, timeout=600, input="n\n")
    broken, sound = Path("alias/broken"), Path("alias/sound")
    assert (sound / "finished.run.1").exists() or (sound / "finished").exists(), done.stdout + done.stderr
    assert Path("output/sound.learning_rates").exists()
    assert "did you mean 'n_out'?" in (broken / "error.create_files.1").read_text()
    assert not (broken / "log.run.1").exists()
    assert not (broken / "submit_log.run").exists()


def test_one_slip_is_one_finding_with_its_job_and_source():
    shown = recipe("""
        training("sound", "n_out"), training("broken", "nout")
        report = check_graph()
        assert not report and report.jobs == ("broken", "sound") and report.layers_checked == 10, report
        print(report)
        """).stdout
    assert shown in (ROOT / "docs/sisyphus.md").read_text(), shown
    assert not list(Path().glob(".returnn-lint*"))
    assert not Path("work").exists()


def test_hashes_and_written_configs_stay_as_they_were():
    recipe("""
        shared = ReturnnConfig({**base}, {"cleanup_old_models": True}, {1: net(n_out=labels)}, black_formatting=False)
        job = train(shared)
        search = ReturnnSearchJobV2({"class": "Task12AXDataset"}, job.out_checkpoints[1], shared, **where)
        configs = shared, job.returnn_config, search.returnn_config
        before = [sis_hash_helper(each) for each in configs], pickle.dumps(configs)
        untouched = copy.deepcopy(job.returnn_config)
        assert len(check_jobs([job, search, job]).jobs) == 2
        assert ([sis_hash_helper(each) for each in configs], pickle.dumps(configs)) == before
        assert train(shared) is job

        os.makedirs(os.path.dirname(labels.get_path()))
        labels.set(10)
        job.returnn_config.write("checked.config"), untouched.write("untouched.config")
        assert open("checked.config").read() == open("untouched.config").read()
        """)


def test_an_unfinished_output_is_an_unknown_size():
    recipe("""
        for size in labels, labels + 1, 2 * labels, CodeWrapper(DelayedFormat("{} // 2", labels)):
            for kind in ReturnnConfig, ReturnnConfigV2:
                if kind is ReturnnConfigV2 and isinstance(size, CodeWrapper):
                    continue
                network = {"a": {"class": "linear", "from": "data", "n_out": size}, **net(**{"from": "a"})}
                report = check_job(train(kind({**base, "network": network})))
                assert report and report.layers_checked == 2, report
        network = {"a": {"class": "eval", "from": "data", "eval": DelayedFormat("source(0) / {}", labels)}}
        assert rules(train(ReturnnConfig({**base, "network": {**network, **net(**{"from": "a"})}}))) == []

        job = train(ReturnnConfig({**base, "network": net(n_out=7)}))
        assert rules(job) == []
        os.makedirs(os.path.dirname(labels.get_path()))
        labels.set(10)
        assert rules(job) == ["invalid-loss"]
        """)


def test_staged_networks():
    recipe("""
        job = train(ReturnnConfig(base, staged_network_dict={1: net(), 3: net(nout=labels)}), num_epochs=4)
        [finding] = [each for each in check_job(job).findings if each.severity == "error"]
        assert finding.file == "output/networks/network_3.py" and "nout" in finding.source, finding
        """)


def test_search_and_forward_jobs_have_their_own_task():
    recipe("""
        network = {**net(), "late": {"class": "copy", "from": "gone", "only_on_search": True, "is_output_layer": True}}
        config = ReturnnConfig({**base, "network": network})
        checkpoint = train(config).out_checkpoints[1]
        search = ReturnnSearchJobV2({"class": "Task12AXDataset"}, checkpoint, config, **where)
        assert rules(search) == ["unknown-layer"] and not check_job(search, fail_on="error")
        forward = dict(model_checkpoint=checkpoint, returnn_config=config, **where)
        assert rules(ReturnnForwardJob(**forward)) == rules(ReturnnForwardJobV2(**forward, output_files=["a"])) == []
        """)


def test_a_module_that_only_the_recipe_has_is_named_and_read():
    write("recipe/our_nets.py", "network = {'output': {'class': 'copy', 'from': 'gone'}}\n")
    recipe("""
        job = train(ReturnnConfig(base, python_epilog="from our_nets import network"))
        report = check_job(job)
        [finding] = report.findings
        assert finding.file == "recipe/our_nets.py" and finding.rule == "unknown-layer", finding
        assert [module for _, module in report.unreachable] == ["our_nets"] and "will not find" in report.summary
        job.set_env("PYTHONPATH", os.path.abspath("recipe"))
        assert rules(job) == ["unknown-layer"] and not check_job(job).unreachable
        """)


def test_a_pinned_copy_comes_before_that_of_the_recipe():
    write("recipe/our_nets.py", "network = {'output': {'class': 'copy', 'from': 'gone'}}\n")
    write("pinned/our_nets.py", "network = {'output': {'class': 'softmax', 'from': 'data', 'loss': 'ce'}}\n")
    recipe("""
        def importing(*folders):
            lines = ["import sys", *(f"sys.path.insert(0, {os.path.abspath(each)!r})" for each in folders)]
            return train(ReturnnConfig(base, python_epilog=[*lines, "from our_nets import network"]))
        assert rules(importing("recipe", "pinned")) == []
        assert rules(importing("pinned", "recipe")) == ["unknown-layer"]
        """)


MINI_MODEL = """\
import torch
from returnn.torch.context import get_run_ctx
def get_model(**_):
    return torch.nn.Linear(9, 2)
def train_step(*, model, data, run_ctx, **_):
    run_ctx.mark_as_loss(name="size", loss=model(data["data"]).sum())
"""


@needs_returnn
def test_a_fork_that_is_not_cloned_yet_is_not_judged_by_the_returnn_of_the_recipe():
    Path("recipe/returnn").symlink_to(RETURNN)
    recipe(f"""
        from i6_core.tools.git import CloneGitRepositoryJob
        fork = CloneGitRepositoryJob("elsewhere/MiniReturnn", commit="f" * 40).out_repository
        train_data = {{"class": "DummyDataset", "input_dim": 9, "output_dim": 2, "num_seqs": 4}}
        options = dict(backend="torch", train=train_data, batch_size=99, optimizer={{"class": "adam"}})
        path = f"import sys; sys.path.insert(0, {{os.path.abspath('recipe')!r}})"
        report = check_job(train(ReturnnConfig(options, python_epilog=[path, {MINI_MODEL!r}]), returnn_root=fork))
        assert report.layers_checked == 1 and not any(each.severity == "error" for each in report.findings), report
        """)


def test_the_gate_stops_what_fails_on_some_batches_but_not_other_warnings():
    shutil.copy(ROOT / "samples/broken/odd_length.config", "odd.config")
    recipe("""
        import runpy
        def is_stopped(network, **options):
            job = train(ReturnnConfig({**base, "network": network}))
            os.makedirs(job._sis_path(), exist_ok=True)
            return gate(**options)(job, "create_files", ["sis"]) == ["false"]
        odd = runpy.run_path("odd.config")["network"]
        assert is_stopped(odd) and not is_stopped(odd, fail_on="error")
        harmless = net(**{"class": "linear"})  # The loss gets no probabilities.
        assert is_stopped(harmless, fail_on="warning") and not is_stopped(harmless)
        """)


def test_the_documented_lines_keep_a_wrapper_and_do_without_the_package(monkeypatch):
    lines = (ROOT / "docs/sisyphus.md").read_text().split("```python\n")[1].split("```")[0]
    write("settings.py", "def worker_wrapper(job, task_name, call):\n    return ['container', *call]\n" + lines)
    ask = "from sisyphus import gs; print(gs.worker_wrapper.__name__, *gs.worker_wrapper(None, 'run', ['sis']))"
    assert run(PYTHON, "-c", ask).stdout == "gated container sis\n"
    monkeypatch.setenv("PYTHONPATH", os.environ["SISYPHUS_ROOT"])
    assert run(PYTHON, "-c", ask).stdout == "worker_wrapper container sis\n"


def test_a_job_without_a_model_is_not_asked_for_one():
    recipe("""
        from i6_core.returnn.dataset import ExtractSeqLensJob
        config = ReturnnConfig({"extern_data": base["extern_data"]})
        for options in {}, {"returnn_config": config}:
            job = ExtractSeqLensJob({"class": "Task12AXDataset"}, key="data", output_format="txt", **options)
            report = check_jobs([job])
            assert report and not report.findings and not report.unchecked, report
        """)


def test_long_names_and_lines_are_cut():
    shown = recipe("""
        network = {f"layer_{index}": {"class": "copy", "from": "data"} for index in range(60)}
        job = train(ReturnnConfig(base, python_epilog=f"network = {dict(network, **net(nout=3))}"))
        job.add_alias("folder/" * 40 + "training")
        print(check_job(job))
        """).stdout.splitlines()
    assert max(map(len, shown)) <= 120
    marks = next(index for index, line in enumerate(shown) if "^" in line and "nout" in shown[index - 1])
    assert shown[marks].index("^") == shown[marks - 1].index("'nout'")


def test_a_returnn_that_is_not_cloned_yet_is_known_by_its_commit():
    commit = next(line for line in (ROOT / "src/returnn/returnn_commits.txt").open() if "20220627" in line)
    recipe(f"""
        from i6_core.tools.git import CloneGitRepositoryJob
        config = ReturnnConfig({{**base, "network": net()}}, python_prolog="import returnn.frontend")
        old = CloneGitRepositoryJob("returnn", commit={min(commit.split(), key=len)!r}).out_repository
        assert rules(train(config)) == [] and rules(train(config, returnn_root=old)) == ["load-error"]
        """)


def test_a_fault_of_the_linter_blocks_nothing():
    done = recipe("""
        job = training("broken", "nout")
        wrapper = gate(lambda job, task, call: ["nice", *call], arguments=["--no-such-flag"])
        assert wrapper(job, "create_files", ["sis"]) == ["nice", "sis"]
        os.environ["PATH"] = ""
        assert worker_wrapper(job, "create_files", ["sis"]) == ["sis"]
        """)
    assert done.stderr.count("goes on unchecked") == 2


def test_a_config_that_cannot_be_written_is_named():
    recipe("""
        report = check_jobs([train(ReturnnConfig({**base, "network": net(), "odd": DelayedFormat("{absent}")}))])
        assert report and not report.jobs and "KeyError" in report.unchecked[0][1], report
        """)


@needs_returnn
def test_a_search_is_held_against_the_training_that_has_not_run():
    shown = recipe(f"""
        JOB = {JOB!r}
        where["returnn_root"] = tk.Path({str(RETURNN)!r})
        def config(code):
            return ReturnnConfig({{"backend": "torch"}}, python_prolog=JOB + code)
        job = train(config("make = parts"), num_epochs=9)
        job.add_alias("training")
        best = GetBestPtCheckpointJob(job.out_model_dir, job.out_learning_rates, "dev_loss").out_checkpoint
        average = AverageTorchCheckpointsJob(checkpoints=[best], **where).out_checkpoint
        for name, checkpoint in ("last", PtCheckpoint(job.output_path("models/epoch.009.pt"))), ("average", average):
            for kind, code in ("sound", ""), ("renamed", "make = lambda: parts('ctc')"):
                search = ReturnnForwardJobV2(
                    model_checkpoint=checkpoint, returnn_config=config(code), output_files=["a"], **where
                )
                search.add_alias(f"{{name}}_{{kind}}")
                tk.register_output(f"{{name}}_{{kind}}", search.out_files["a"])
        [finding] = [each for each in check_graph().findings if each.severity == "error"]
        print(finding.message, *(each.job for each in finding.occurrences))
        """).stdout
    assert shown.startswith("the checkpoint that training will write has no weights for 'ctc'"), shown
    assert shown.endswith(" average_renamed last_renamed\n")


def test_fine_tuning_is_held_against_the_training_that_has_not_run():
    recipe(f"""
        JOB = {JOB!r}
        where["returnn_root"] = tk.Path({str(RETURNN)!r})
        first = train(ReturnnConfig({{"backend": "torch"}}, python_prolog=JOB), num_epochs=9)
        entry = {{"filename": first.output_path("models/epoch.009.pt"), "init_for_train": True}}
        for labels, expected in (2, []), (3, ["checkpoint-mismatch"]):
            code = JOB + "make = lambda: parts(labels=%d)" % labels
            config = ReturnnConfig({{"backend": "torch", "preload_from_files": {{"first": entry}}}}, python_prolog=code)
            assert rules(train(config)) == expected
        """)


def test_a_training_is_held_against_the_gpu_that_it_asks_for():
    write(
        "wide.txt",
        "import torch\n"
        "def get_model(**_): return torch.nn.Linear(9, 100000)\n"
        "def train_step(*, model, extern_data, **_):\n"
        "    import returnn.frontend as rf\n"
        "    rf.get_run_ctx().mark_as_loss(model(extern_data['data'].raw_tensor).tanh().sum(), 'loss')\n",
    )
    recipe("""
        options = {"backend": "torch", "extern_data": {"data": {"dim": 9}}, "optimizer": {"class": "adam"}}
        options.update(batch_size=20000, train={"class": "HDFDataset", "files": ["train.hdf"]})
        job = train(ReturnnConfig(options, python_epilog=open("wide.txt").read()))
        assert rules(job) == []
        job.rqmt["gpu_mem"] = 11
        assert rules(job) == ["out-of-memory"]
        job.rqmt["gpu_mem"] = 24
        assert rules(job) == []
        """)


EXPORTED = """
import torch
import returnn.frontend as rf
def get_model(**_):
    return torch.nn.Linear(WIDTH, 2)
def forward_step(*, model, extern_data, **_):
    rf.get_run_ctx().mark_as_output(model(extern_data["data"].raw_tensor).mean(1), "scores")
"""


@needs_returnn
def test_an_export_to_onnx_is_followed_as_its_tool_runs_it():
    recipe(f"""
        where["returnn_root"] = tk.Path({str(RETURNN)!r})
        def export(width):
            options = {{"backend": "torch", "extern_data": {{"data": {{"dim": 9}}}}}}
            options["model_outputs"] = {{"scores": {{"shape": (2,)}}}}
            config = ReturnnConfig(options, python_epilog={EXPORTED!r}.replace("WIDTH", width))
            return TorchOnnxExportJob(returnn_config=config, checkpoint=PtCheckpoint(tk.Path("/a.pt")), **where)
        assert rules(export("9")) == [], check_job(export("9"))
        assert rules(export("8")) == ["shape-mismatch"]
        """)
