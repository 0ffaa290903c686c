"""A run loses none of the user's uncommitted work."""

import re
import subprocess

import pytest

# What an agent does when `done` refuses it: it runs the command in the hint, and reports again.
OBEY = """sh -c "$(report 2>&1 | sed -n 's/.*run `\\([^`]*\\)`.*/\\1/p')" """


@pytest.fixture
def scoped(scene):
    scene.define({"steps": [{"directive": "plan", "edits": ["*.md"]}]}, {"cart.py": "old\n"})
    return scene


def follow_warning(scene, warning, file=""):
    command = re.search(r"`(git [^`]+)`", warning)[1].replace("FILE", file)
    subprocess.run(command, shell=True, cwd=scene.repo.path, check=True)


@pytest.mark.parametrize("file", ["cart.py", "untracked.py"])
def test_uncommitted_file_that_the_agent_overwrites_can_be_brought_back(scene, file):
    scene.define({"steps": ["build"]}, {"cart.py": "old\n"})
    scene.repo.write({file: "mine\n"})
    scene.script(build=f"echo theirs > {file}; report")
    (warning,) = scene.run()["warnings"]
    follow_warning(scene, warning, file)
    assert (scene.repo.path / file).read_text() == "mine\n"


def test_copy_leaves_the_staging_area_alone(scoped):
    scoped.repo.write({"cart.py": "staged\n"})
    scoped.repo.git("add", "cart.py")
    scoped.repo.write({"cart.py": "edited\n", "new.py": ""})
    scoped.run()
    assert scoped.repo.git("status", "--short") == "MM cart.py\n?? new.py"


def test_clean_worktree_needs_no_copy(scoped):
    scoped.run()
    assert scoped.repo.git("for-each-ref", "refs/syncd/copies") == ""


@pytest.mark.parametrize("ending", ["report", "exit"])
def test_edit_that_the_agent_is_told_to_undo_can_be_brought_back(scoped, ending):
    scoped.script(plan=f"[ $try = 1 ] && echo mine > cart.py && {OBEY} && {ending}; report")
    (warning,) = scoped.run()["warnings"]
    assert (scoped.repo.path / "cart.py").read_text() == "old\n"
    follow_warning(scoped, warning)
    assert (scoped.repo.path / "cart.py").read_text() == "mine\n"


def test_second_refusal_keeps_the_first_copy(scoped):
    scoped.script(plan=f"echo one > cart.py; {OBEY}; echo two > cart.py; {OBEY}; report")
    refs = re.findall(r"refs/syncd/\S+", " ".join(scoped.run()["warnings"]))
    assert sorted(scoped.repo.git("show", f"{ref}:cart.py") for ref in refs) == ["one", "two"]


def test_complete_chain_does_not_warn_of_uncommitted_files(scene):
    scene.define({"contracts": [{"id": "guide"}]})
    scene.run()
    scene.repo.write({"mine.txt": ""})
    assert "mine.txt" not in " ".join(scene.run().get("warnings", []))
