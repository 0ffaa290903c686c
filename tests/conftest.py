import os
import shutil
import signal
import sys
from pathlib import Path

import pygit2  # noqa: F401  Once it is loaded a store uses it, and which test came first must not decide that.
import pytest
from hypothesis import HealthCheck, settings

from tests.agents.harness.sandbox import Sandbox
from tests.models import ModelServer
from tests.repos import Repo, use_git
from tests.shop import shop  # noqa: F401

# An agent that runs the tests must not be taken for the one that acts in them.
CLIENT_PREFIXES = ("CLAUDE", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCODE")

# Under nohup or `&` these are ignored, and would be by the processes that tests send them to.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Keep the name of a passed test's folder taken, so that no later test shares its path."""
    folder = getattr(item, "funcargs", {}).get("tmp_path")
    try:
        return (yield)
    finally:
        if folder:
            folder.mkdir(exist_ok=True)


@pytest.fixture(autouse=True)
def pinned_environment(tmp_path_factory, monkeypatch):
    """No test sees the developer's git config, identity or syncd settings."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "SYNCD_", "XDG_", *CLIENT_PREFIXES)):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
        "[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("SYNCD_DEBUG", "1")
    monkeypatch.setenv(
        "SYNCD_HOOK_WAIT", "300"
    )  # A busy machine must not send a test's evals to the background.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def bare_repo(tmp_path):
    """A new git repository that syncd has not seen. Any daemon that the test starts is stopped."""
    repo = Repo.create(tmp_path / "repo")
    yield repo
    if (repo.path / ".git/syncd/daemon.json").exists():
        repo.run("daemon", "stop")


@pytest.fixture
def repo(bare_repo):
    """A repository with a committed `.syncd.yaml` and no hooks."""
    bare_repo.commit({".syncd.yaml": "format: 1\n"})
    return bare_repo


@pytest.fixture
def be(monkeypatch):
    """Act as the agent of this name from here on. "" is the git user."""
    return lambda name: monkeypatch.setenv("SYNCD_AGENT", name)


@pytest.fixture
def old_git(monkeypatch):
    use_git(monkeypatch, has_config_hooks=False)


@pytest.fixture
def new_git(monkeypatch):
    use_git(monkeypatch, has_config_hooks=True)


@pytest.fixture
def hooked(repo):
    repo.syncd("hooks", "install")
    return repo


@pytest.fixture
def remote(repo):
    """A bare repository that is `repo`'s origin, and has its main branch."""
    remote = Repo.create(repo.path.parent / "remote.git", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "--no-verify", "-u", "origin", "main")
    return remote


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def sandbox(repo, tmp_path):
    """Runs real agent clients in `repo`, against `sandbox.model`."""
    installed = os.environ.get("TEST_CLIENTS")
    if not installed:
        pytest.skip("needs the agent clients; run .ci/install-clients, and set TEST_CLIENTS")
    sandbox = Sandbox(Path(installed).resolve(), tmp_path / "client-home", repo.path)
    yield sandbox
    sandbox.close()


@pytest.fixture
def needs():
    def find(program):
        return shutil.which(program) or pytest.skip(f"{program} is not on PATH")

    return find


@pytest.fixture(scope="session")
def real_home():
    return os.path.expanduser("~")
