"""One session of a real Neovim, set up with the lines that the guide gives."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import read
from tests.repos import Repo

FILES = {
    ".syncd.yaml": "format: 1\n",
    "directives/write.yaml": "description: Write it.\nproduces_state: {code.written: true}\n",
    "directives/review.yaml": "description: Review it.\n",
    "paths/draft_only.yaml": "description: Only write.\nsteps: [write]  # No review.\n",
    "paths/ship.yaml": "description: Ship it.\nsteps:\n  - write\n  - directive: review\n",
}


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("neovim") / "repo")
    repo.write(FILES)
    return repo


@pytest.fixture(scope="module")
def seen(edited, tmp_path_factory):
    neovim = shutil.which("nvim") or pytest.skip("nvim is not on PATH")
    home = tmp_path_factory.mktemp("neovim-home")
    [set_up] = re.findall(r"```lua\n(.*?)```", read("docs/guides/editor.md"), re.DOTALL)
    (home / ".config/nvim").mkdir(parents=True)
    (home / ".config/nvim/init.lua").write_text(set_up)
    shutil.copy(Path(__file__).with_name("session.lua"), home)
    environment = {
        "HOME": str(home),
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "REPORT": str(home / "report.json"),
    }
    subprocess.run(
        [neovim, "--headless", "-n", "-c", "luafile ~/session.lua"],
        cwd=edited.path,
        env=environment,
        stdin=subprocess.DEVNULL,
        timeout=200,
        check=True,
    )
    report = json.loads((home / "report.json").read_text())
    assert "failure" not in report, report
    return report


def test_unsaved_text_gets_a_diagnostic(seen):
    assert seen["diagnostic"] == {"code": "unknown-reference", "line": 4, "is_unsaved": True}


def test_a_quick_fix_mends_the_name(seen):
    assert seen["fixed"] == "  - directive: review"


def test_a_state_key_is_completed(seen):
    assert seen["completions"] == ["code.written"]


def test_hover_shows_the_description(seen):
    assert "Write it." in seen["hover"]


def test_the_definition_is_opened(seen):
    assert seen["definition"] == "directives/write.yaml"


def test_references_are_listed(seen):
    assert {"paths/ship.yaml", "paths/draft_only.yaml"} <= set(seen["references"])


def test_a_rename_reaches_a_file_that_was_not_open(seen, edited):
    assert "steps: [draft]  # No review." in (edited.path / "paths/draft_only.yaml").read_text()


def test_a_rename_leaves_the_repository_sound(seen, edited):
    assert edited.run("check").code == 0
