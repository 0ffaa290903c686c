"""Which changes to a skill's folder count."""

import pytest

from tests.evals.suites import case, evaluate, stale, suite

COMMAND = {"command": ["cat"]}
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
    cases = suite(case("a", files=["data"]), inputs=["tools"], subject=COMMAND)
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


def test_a_models_results_depend_on_neither_front_matter_nor_modes(measured):
    measured.commit(suite(case("a")))
    evaluate(measured)
    measured.write(skill("allowed-tools: Bash\n"))
    (measured.path / "k/run.py").chmod(0o755)
    assert stale(measured) == {}


def test_a_new_licence_needs_no_attention(measured):
    measured.commit(skill("license: MIT\n"))
    assert measured.syncd("review", "base")["verdict"] == "clear"


@pytest.fixture
def measured_without_settings(repo, monkeypatch):
    """Results by the first rules, whose hashes left out the skill's front matter."""
    files = skill("allowed-tools: Read\n") | {"directives/d.yaml": {"skill": "k"}}
    repo.commit(files | suite(case("a"), subject=COMMAND))
    repo.git("branch", "base")
    with monkeypatch.context() as patch:
        patch.setattr("syncd.evals.attempt.RULES", 1)
        patch.setattr("syncd.evals.suite.Suite._list_skill_settings", lambda _: [])
        evaluate(repo)
    return repo


def test_first_results_are_current_while_the_skill_is_as_it_was(measured_without_settings):
    repo = measured_without_settings
    repo.commit(suite(case("a"), case("b"), subject=COMMAND))
    assert list(stale(repo)) == ["b"]
    assert repo.syncd("review", "base")["results"][0]["before"]["complete"]


@pytest.mark.parametrize("fields", ["allowed-tools: Bash\n", ""])
def test_first_results_are_stale_once_the_front_matter_changes(measured_without_settings, fields):
    measured_without_settings.commit(skill(fields))
    assert list(stale(measured_without_settings)) == ["a"]
