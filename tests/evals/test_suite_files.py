"""What `check` says of a suite, and of the files that it names."""

import pytest

from tests.evals.suites import PATH_FILES, evaluate, statuses

SOUND_CASES = "cases: [{id: a, prompt: p, assertions: [x]}]\n"
UP_TO_AN_ASSERTION = "cases:\n- id: a\n  prompt: p\n  assertions:\n  - "
TWO_CASES_WITH_ONE_ID = """cases:
- {id: a, prompt: p, assertions: [x]}
- {id: a, prompt: q, assertions: [x]}
"""


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("description: No cases\n", 1, "needs `cases`"),
        ("cases: []\n", 1, "`cases` is empty"),
        ("subject: {model: subjct}\n" + SOUND_CASES, 1, "did you mean `subject`"),
        ("directives: [e]\n" + SOUND_CASES, 1, "there is no directive `e`"),
        ("inputs: [../up]\n" + SOUND_CASES, 1, "no file or folder `../up`"),
        ("baseline: true\n" + SOUND_CASES, 1, "a baseline runs without"),
        ("cases_file: evals/absent.yaml\n", 1, "there is no file"),
        (TWO_CASES_WITH_ONE_ID, 3, "already a case"),
        ("cases:\n- {id: a, assertions: [x]}\n", 2, "a case needs `prompt`"),
        ("cases:\n- {id: a, promt: p, assertions: [x]}\n", 2, "did you mean `prompt`"),
        ("cases:\n- {id: a, prompt: p}\n", 2, "asserts nothing"),
        (UP_TO_AN_ASSERTION + "regex: '(a'\n", 5, "not a regular expression"),
        (UP_TO_AN_ASSERTION + "{contains: a, regex: b}\n", 5, "has one test"),
        (UP_TO_AN_ASSERTION + "not: {ends: completed}\n", 5, "needs a path subject"),
        (UP_TO_AN_ASSERTION + "json_schema: {type: text}\n", 5, "not a JSON Schema"),
        (UP_TO_AN_ASSERTION + "It says this: no\n", 5, "quote a sentence"),
        (
            "subject: {path: p}\ncases:\n- id: a\n  assertions:\n  - visits: [shp]\n",
            5,
            "did you mean `ship`",
        ),
    ],
)
def test_check_finds_a_suites_one_mistake(repo, text, line, words):
    repo.write(PATH_FILES | {"evals/s.yaml": text})
    [diagnostic] = repo.diagnostics()
    assert diagnostic["file"] == "evals/s.yaml"
    assert diagnostic["line"] == line
    assert words in f"{diagnostic['message']} {diagnostic['hint']}"


CASES = "- {id: 007, prompt: 1.10, files: [evals/data/pod.yaml], assertions: [{contains: 1.10}]}\n"
SUITE_THAT_NAMES_YAML = {
    "evals/s.yaml": """
        subject: {model: subject}
        inputs: [evals/data]
        cases_file: evals/cases.yaml
    """,
    "evals/cases.yaml": CASES,
    "evals/data/pod.yaml": "kind: Pod\n",
}


def test_yaml_that_a_suite_names_is_not_a_suite(repo):
    repo.write(SUITE_THAT_NAMES_YAML)
    assert repo.diagnostics() == []
    assert statuses(evaluate(repo)) == {"007": "passed"}


def test_a_fault_in_a_file_of_cases_is_reported_in_that_file(repo):
    broken = CASES + "- {id: b, prompt: p, assertions: [{regex: '['}]}\n"
    repo.write(SUITE_THAT_NAMES_YAML | {"evals/cases.yaml": broken})
    [diagnostic] = repo.diagnostics()
    assert diagnostic["file"] == "evals/cases.yaml"
    assert diagnostic["line"] == 2
    assert evaluate(repo, code=1)["error"]["code"] == "broken-definition"


@pytest.mark.parametrize(
    "fields",
    [
        '"critical": "true", "assertions": ["Greets"]',
        '"assertions": [{"contains": "Hi", "critical": "True"}]',
    ],
)
def test_check_warns_of_a_critical_that_only_looks_like_a_boolean(repo, fields):
    files = {"evals/c.jsonl": f'{{"prompt": "Hi", {fields}}}\n'}
    repo.write(
        files | {"evals/s.yaml": {"subject": {"model": "subject"}, "cases_file": "evals/c.jsonl"}}
    )
    assert "marks nothing as critical" in repo.run("check").out
