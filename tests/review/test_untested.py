"""A review says when no suite exercises what changed."""

import pytest

from tests.evals.suites import PATH_FILES, case, directive, evaluate, python, suite
from tests.review.branches import commit_to_base, review


def skill(front_matter="description: D", reference="Be polite"):
    return {
        "directives/d.yaml": "skill: skill\n",
        "skill/SKILL.md": f"---\n{front_matter}\n---\nFollow references/style.md\n",
        "skill/references/style.md": reference,
    }


@pytest.fixture
def repo(repo):
    repo.git("checkout", "-qb", "topic")
    return repo


def list_untested(repo):
    return [(change["name"], change["parts"]) for change in review(repo)["untested"]]


def test_a_change_with_no_suite_is_told_without_alarm(repo):
    repo.commit(directive("Ramble."))
    assert review(repo)["verdict"] == "clear"
    assert list_untested(repo) == [("d", ["instructions"])]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_an_untested_change_is_never_nothing_to_flag(repo, output_format):
    repo.commit({"paths/p.yaml": "steps: [d]\n"})
    title = repo.run("review", "main", "--format", output_format).out.splitlines()[0]
    assert "Not tested" in title


def test_a_review_can_fail_on_what_is_untested(repo):
    repo.commit(directive("Ramble."))
    assert review(repo, "--fail-on", "untested", code=1)["failed"] == ["untested"]


def test_a_reference_that_a_model_is_never_given_needs_attention(repo):
    commit_to_base(repo, skill() | suite(case("a")))
    evaluate(repo)
    repo.commit(skill(reference=None))
    evaluate(repo)
    assert review(repo)["verdict"] == "attention"
    assert list_untested(repo) == [("d", ["references/style.md"])]


def test_a_model_does_not_exercise_a_skills_description(repo):
    commit_to_base(repo, skill() | suite(case("a")))
    repo.commit(skill("description: Never use this"))
    [change] = review(repo)["untested"]
    assert "description" in change["parts"]
    assert change["is_guidance"] is True


@pytest.fixture
def more_tools(repo):
    """A branch that changes nothing but `allowed-tools`, with current results on both sides."""
    commit_to_base(repo, skill("description: D\nallowed-tools: Read") | suite(case("a")))
    evaluate(repo)
    repo.commit(skill("description: D\nallowed-tools: Read Bash"))
    evaluate(repo)
    return repo


def test_a_change_to_a_skills_front_matter_needs_attention(more_tools):
    assert review(more_tools)["verdict"] == "attention"
    assert list_untested(more_tools) == [("d", ["skill_front_matter"])]


def test_a_skills_front_matter_is_named_in_words(more_tools):
    assert "does not exercise its skill's front matter" in more_tools.run("review", "main").out


@pytest.mark.parametrize(
    "files",
    [
        suite(case("a"), subject={"command": python("print('a')")}),
        suite(case("a", files=["skill/references/style.md"])),
    ],
)
def test_a_reference_that_the_subject_is_given_is_tested(repo, files):
    commit_to_base(repo, skill() | files)
    repo.commit(skill(reference="Be rude"))
    assert list_untested(repo) == []


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"instructions": "Ramble."}, []),
        ({"metadata": "Mine"}, []),
        ({"instructions": "Ramble.", "priority": 0, "workflow": "Skip"}, [("d", ["workflow"])]),
    ],
)
def test_a_model_exercises_only_a_directives_instructions(repo, keys, expected):
    commit_to_base(repo, suite(case("a")))
    repo.commit({"directives/d.yaml": directive("Be brief.")["directives/d.yaml"] | keys})
    assert list_untested(repo) == expected


def test_a_suite_of_a_path_exercises_neither_gates_nor_instructions(repo):
    walked = {"subject": {"path": "p"}, "cases": [{"id": "a", "assertions": [{"ends": "idle"}]}]}
    commit_to_base(repo, PATH_FILES | {"evals/s.yaml": walked})
    gated = "max_retries: 0, acceptance_criteria: [{id: c, description: C}]"
    repo.commit(
        {
            "paths/p.yaml": PATH_FILES["paths/p.yaml"].replace("max_retries: 1", gated),
            "directives/ship.yaml": "description: Ship\ninstructions: Go\n",
        }
    )
    assert list_untested(repo) == [("p", ["acceptance_criteria"]), ("ship", ["instructions"])]


def add_directives(repo, count):
    repo.commit(
        {f"directives/new_{n}.yaml": "instructions: Go.\ndescription: D\n" for n in range(count)}
    )


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_many_new_definitions_are_one_point_with_a_list_below(repo, output_format):
    add_directives(repo, 9)
    printed = repo.run("review", "main", "--format", output_format).out
    summary, _, listed = printed.partition("New, and not tested in full")
    assert "parts of 9 new definitions" in summary
    assert "no suite uses it" not in summary
    assert listed.count("no suite uses it") == 9


def test_a_changed_definition_stays_in_sight_among_many_new_ones(repo):
    repo.commit(directive("Ramble."))
    add_directives(repo, 9)
    assert "Not tested: directive d: " in repo.run("review", "main").out
