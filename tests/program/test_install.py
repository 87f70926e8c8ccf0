"""The ways to get the program: CMake, a wheel, git, and pre-commit."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from checkpoint_cases import CASES, JOB
from support import BROKEN, PROGRAM, PYTHON, RASR, RETURNN, ROOT, SOUND, needs, needs_returnn, run, write

# Where ccache keeps its objects. Other tests get a cache folder of their own.
USER_CACHE = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
SHARED_FILES = [
    "share/doc/returnn-lint/LICENSE",
    "share/doc/returnn-lint/THIRD_PARTY_NOTICES.md",
    "share/bash-completion/completions/returnn-lint",
    "share/zsh/site-functions/_returnn-lint",
    "share/fish/vendor_completions.d/returnn-lint.fish",
]


def git(*arguments, **options):
    return run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a commit, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("repository")
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "snapshot"]):
        git(*command, cwd=copy)
    return copy


@pytest.fixture
def no_program(monkeypatch):
    """A new build gets the compilers of the one under test, by the same names, so that ccache has its objects."""
    cache = (PROGRAM.parent / "CMakeCache.txt").read_text()
    for variable, language in (("CC", "C"), ("CXX", "CXX")):
        monkeypatch.setenv(variable, re.search(rf"^CMAKE_{language}_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1])
    monkeypatch.setenv("PATH", os.environ["PATH"].split(os.pathsep, 1)[1])
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", USER_CACHE)


def check_installation(prefix):
    assert all((prefix / name).stat().st_size > 0 for name in SHARED_FILES)
    # This sample takes the solver.
    done = run(prefix / "bin/returnn-lint", "check", ROOT / "samples/broken/odd_length.config", status=1, env={})
    assert "length-mismatch" in done.stdout


def check_job_with_checkpoint(*command):
    """In the test's own folder, and with none of the checkout's environment."""
    shutil.copytree(ROOT / "tests/program/files", "files")
    shutil.copytree(RETURNN / "returnn", "site/returnn")
    check = (*command, "check", "--python-path", "site", "job.config")
    write("job.config", JOB + CASES["ZIP64"].code)
    assert "checkpoints" not in run(*check, env={}).stdout, "the summary names a stage that is not checked in full"
    write("job.config", JOB + CASES["renamed"].code)
    assert "'zip64.pt' has no weights for 'ctc'" in run(*check, status=1, env={}).stdout


def make_user_python(kind, monkeypatch):
    """Activates a Python that has RETURNN, as its user's shell would."""
    prefix = Path(kind).absolute()
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    [site] = prefix.glob("lib/*/site-packages")
    (site / "returnn").symlink_to(RETURNN / "returnn")
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    if kind != "VIRTUAL_ENV":
        (prefix / "pyvenv.cfg").unlink()
    if kind != "PATH":
        monkeypatch.setenv(kind, str(prefix))
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}")


def from_repository(repository, hook):
    revision = git("rev-parse", "HEAD", cwd=repository).stdout.strip()
    return f"repos: [{{repo: '{repository}', rev: '{revision}', hooks: [id: {hook}]}}]"


def from_wheel(*dependencies):
    """The first snippet of the manual."""
    snippet = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    return snippet.replace("WHEEL", ", ".join(map(str, dependencies)))


def make_wheel(name, files):
    info = f"{name}-1.dist-info"
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    path = Path(f"{name}-1-py3-none-any.whl").absolute()
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in files.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = 0o100755 << 16
            wheel.writestr(entry, content)
    return path


@pytest.fixture
def quick_wheel():
    """It calls the program under test, so that nothing is compiled."""
    return make_wheel(
        "returnn_lint", {"returnn_lint-1.data/scripts/returnn-lint": f'#!/bin/sh\nexec "{PROGRAM}" "$@"\n'}
    )


def install_hook(settings, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(Path("cache").absolute()))
    git("init", "project")
    monkeypatch.chdir("project")
    write(".pre-commit-config.yaml", settings)
    run(sys.executable, "-m", "pre_commit", "install", "--install-hooks")


def check_frontend_fault():
    shutil.copy(ROOT / "samples/frontend/stale_time.config", "stale.config")
    git("add", "stale.config", ".pre-commit-config.yaml")
    said = git("commit", "-m", "stale", status=1).stderr
    assert "error[" in said and "not-checked" not in said, said


def check_hook(settings, monkeypatch):
    install_hook(settings, monkeypatch)
    write("returnn-lint.toml", 'exclude = ["old"]')
    for name, text in {"a.config": SOUND, "rasr.config": RASR, "tool.py": PYTHON, "old/b.config": BROKEN}.items():
        write(name, text)
    git("add", ".")
    assert "Passed" in git("commit", "-m", "sound").stderr
    write("a.config", BROKEN)
    assert "error[unknown-layer]" in git("commit", "-am", "broken", status=1).stderr
    assert git("log", "--format=%s").stdout == "sound\n"
    git("checkout", "a.config")
    for kind in ("PATH", "CONDA_PREFIX", "VIRTUAL_ENV"):
        with monkeypatch.context() as shell:
            make_user_python(kind, shell)
            check_frontend_fault()


@needs("cmake")
def test_cmake_install(tmp_path):
    run("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path)
    check_installation(tmp_path)


@needs("cmake")
@needs_returnn
def test_an_installed_program_reads_a_checkpoint(tmp_path):
    run("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path / "prefix")
    check_job_with_checkpoint(tmp_path / "prefix/bin/returnn-lint")


@needs("cmake")
def test_missing_prerequisites_are_named():
    done = run("cmake", "-S", ROOT, "-B", ".", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON", status=1)
    assert "apt-get install libcli11-dev" in done.stderr


@needs("git")
@needs_returnn
def test_hook_with_the_installed_program(repository, monkeypatch):
    check_hook(from_repository(repository, "returnn-lint-system"), monkeypatch)


@needs("git")
@needs_returnn
def test_hook_from_a_wheel(quick_wheel, monkeypatch):
    check_hook(from_wheel(quick_wheel), monkeypatch)


@needs("git")
@needs_returnn
def test_hook_with_a_returnn_of_its_own(quick_wheel, monkeypatch):
    files = {str(path.relative_to(RETURNN)): path.read_bytes() for path in RETURNN.glob("returnn/**/*.py")}
    install_hook(from_wheel(quick_wheel, make_wheel("returnn", files)), monkeypatch)
    check_frontend_fault()


@pytest.mark.packaging
@pytest.mark.usefixtures("no_program")
@needs_returnn
def test_hook_that_installs_itself(repository, monkeypatch):
    check_hook(from_repository(repository, "returnn-lint"), monkeypatch)


@pytest.mark.packaging
@pytest.mark.usefixtures("no_program")
def test_wheel_from_git_needs_no_system_libraries(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-cache-dir", f"git+{repository.as_uri()}")
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", "--no-index", *Path().glob("returnn_lint-*.whl"))
    check_installation(tmp_path / "clean")
    libraries = run("ldd", "clean/bin/returnn-lint").stdout.splitlines()
    ours = [line for line in libraries if any(name in line for name in ("libz3", "libtree-sitter", "libfmt"))]
    assert ours
    assert all(str(tmp_path) in line for line in ours), libraries
    write("a.config", BROKEN)
    call = "import returnn_lint; print(returnn_lint.check('a.config').findings[0].rule)"
    assert run("clean/bin/python", "-c", call).stdout == "unknown-layer\n"
    assert run("clean/bin/python", "-m", "returnn_lint", "--version").stdout.startswith("returnn-lint")


@pytest.mark.skipif(
    "RETURNN_LINT_WHEEL" not in os.environ, reason="needs a wheel of scripts/wheel.sh in RETURNN_LINT_WHEEL"
)
@needs_returnn
def test_the_portable_wheel_checks_a_job_with_a_checkpoint():
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", "--no-index", ROOT / os.environ["RETURNN_LINT_WHEEL"])
    check_job_with_checkpoint("clean/bin/python", "-m", "returnn_lint")
