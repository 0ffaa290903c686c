"""Which changes to a skill's folder count."""

import pytest

from tests.evals.suites import case, evaluate, stale, suite

LITTER = ["__pycache__/run.cpython-312.pyc", ".DS_Store", ".run.py.swp", "run.py~", ".#run.py"]


def skill(fields="", name="k", description="Writes."):
    return {"k/SKILL.md": f"---\nname: {name}\ndescription: {description}\n{fields}---\nWrite.\n"}


def list_changes(repo):
    return repo.run("review", "base", "--fail-on", "none").out


@pytest.fixture
def measured(repo):
    files = {"k/run.py": "", "tools/lib.py": "", "data/in.txt": "", "shared/tone.md": "Plain."}
    repo.write(files | skill() | {"directives/d.yaml": {"skill": "k"}})
    (repo.path / "k/references").symlink_to("../shared")
    (repo.path / "shared/loop").symlink_to(".")
    cases = suite(case("a", files=["data"]), inputs=["tools"])
    repo.commit(cases | {"paths/p.yaml": {"steps": ["d"]}})
    repo.git("branch", "base")
    evaluate(repo)
    return repo


@pytest.mark.parametrize(
    "files",
    [
        skill("allowed-tools: Bash\n"),
        skill("hooks:\n  Stop: [a]\n", description="Use when: asked"),
        {"shared/tone.md": "Loud."},
    ],
)
def test_what_can_change_an_agents_work_makes_results_stale(measured, files):
    measured.write(files)
    assert stale(measured) == {"a": ("run", "directive:d changed")}


def test_a_files_mode_makes_results_stale(measured):
    (measured.path / "k/run.py").chmod(0o755)
    assert list(stale(measured)) == ["a"]


def test_a_comment_or_a_licence_leaves_results_current(measured):
    measured.write(skill("# Reworded\nlicense: MIT\n"))
    assert stale(measured) == {}


def test_litter_leaves_results_current(measured):
    folders = ("k", "tools", "data")
    measured.commit({f"{folder}/{name}": "x" for folder in folders for name in LITTER})
    assert stale(measured) == {}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (skill("allowed-tools: Bash\n"), "its skill's allowed-tools is now"),
        (skill(name="other"), "its skill's name is now"),
    ],
)
def test_a_review_lists_a_change_to_the_front_matter(measured, files, words):
    measured.commit(files)
    assert words in list_changes(measured)


def test_a_review_lists_a_change_of_mode(measured):
    (measured.path / "k/run.py").chmod(0o755)
    measured.commit()
    assert "its skill can now run run.py" in list_changes(measured)


def test_a_walk_is_not_pinned_to_what_it_never_hands_out(measured):
    measured.syncd("start", "p")
    measured.commit(skill("allowed-tools: Bash\n"))
    assert not measured.syncd("next")["outdated"]


def test_a_review_lists_a_new_skill_with_a_program(measured):
    measured.write({"n/SKILL.md": skill()["k/SKILL.md"], "n/run.sh": ""})
    (measured.path / "n/run.sh").chmod(0o755)
    measured.commit({"directives/fresh.yaml": {"skill": "n"}})
    assert "fresh" in list_changes(measured)
