"""Each assertion, each subject that needs no model, and what `check` says of a suite."""

import json
from xml.etree import ElementTree

import psutil
import pytest

from tests.evals.suites import case, evaluate, python, statuses, suite, verdicts
from tests.repos import eventually

OUTPUT = '{"name": "Straße", "n": 2}\n'
EXPECTED = [
    ({"equals": OUTPUT.strip()}, True),
    ({"equals": "Straße"}, False),
    ({"contains": "Straße"}, True),
    ({"contains": "straße"}, False),
    ({"icontains": "STRASSE"}, True),
    ({"regex": r"^\{.*\d\}$"}, True),
    ({"regex": "^name"}, False),
    ({"json_schema": {"required": ["n"], "properties": {"n": {"type": "integer"}}}}, True),
    ({"json_schema": {"properties": {"n": {"maximum": 1}}}}, False),
    ({"file_exists": "made/*.txt"}, True),
    ({"file_exists": "absent"}, False),
    ({"file_exists": "../instructions/SKILL.md"}, False),
    ({"command": ["grep", "-q", "name"]}, True),
    ({"command": ["test", "-f", "directives/d.yaml"]}, False),
    ({"command": ["sh", "-c", "exit ${wanted}"], "exit_code": 3}, True),
    ({"command": ["test", "${words}", "=", "a; b"]}, True),
    ({"max_duration_ms": 600_000}, True),
    ({"max_duration_ms": 0}, False),
    ({"not": {"contains": "WIP"}}, True),
    ({"not": {"not": {"contains": "WIP"}}}, False),
    ("It has hello", True),
    ({"max_tokens": 5}, None),
    ({"not": {"max_tokens": 5}}, None),
    ({"not": {"command": ["sleep", "60"], "timeout": 0.1}}, None),
    ({"not": {"command": ["echo", "${absent}"]}}, None),
    ({"not": {"command": ["sh", "-c", "kill -9 $$"]}}, None),
    ({"not": {"json_schema": {"$ref": "elsewhere.json"}}}, None),
]


def test_every_assertion_passes_fails_and_errs_where_it_should(repo):
    code = f"import os; os.mkdir('made'); open('made/x.txt', 'w').write('hello'); os.write(1, {OUTPUT.encode()!r})"
    asserted = case(
        "a", *(assertion for assertion, _ in EXPECTED), state={"wanted": 3, "words": "a; b"}
    )
    repo.commit(suite(asserted, subject={"command": python(code)}))
    assert (
        list(zip(asserted["assertions"], verdicts(evaluate(repo, code=1)), strict=True)) == EXPECTED
    )


def test_tokens_are_held_to_their_limit_and_expected_output_stands_in_for_assertions(repo):
    limited = case("a", {"max_tokens": 10}, {"max_tokens": 9})
    repo.commit(
        suite(
            limited,
            {"id": "b", "prompt": "say b", "expected_output": "say"},
            {"id": "c", "prompt": "c"},
        )
    )
    result = evaluate(repo)
    assert (verdicts(result), statuses(result)) == (
        [True, False],
        {"a": "failed", "b": "passed", "c": "ungraded"},
    )
    assert (result["iteration"]["pass_rate"], result["iteration"]["case_pass_rate"]) == (0.75, 0.5)


def test_a_command_subject_gets_a_fresh_folder_the_prompt_and_the_instructions(repo):
    script = 'cat - "$SYNCD_INSTRUCTIONS" "${SYNCD_INSTRUCTIONS%/*}/more.md" "$SYNCD_ROOT/top"; find . -type f; :>left'
    files = {"agent.sh": script, "top": "|top|", "data/in.txt": "x", "k/more.md": "|more"}
    skill = {"k/SKILL.md": "---\ndescription: K\n---\n|skill", "directives/d.yaml": {"skill": "k"}}
    wanted = case("a", {"equals": "say a|skill|more|top|./data/in.txt"}, files=["data/in.txt"])
    repo.commit(files | skill | suite(wanted, subject={"command": ["sh", "agent.sh"]}, repeats=2))
    assert evaluate(repo)["runs"][0]["pass_rate"] == 1


def test_a_model_gets_a_cases_files_in_its_prompt(repo, server):
    repo.commit({"data/in.txt": "Given text"} | suite(case("a", files=["data/in.txt"])))
    evaluate(repo)
    assert server.asked[0].prompt == "say a\n\n<file name='data/in.txt'>\nGiven text\n</file>"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["sh", "-c", "echo a; echo Broken >&2; exit 2"], "the subject exited with 2: a\nBroken"),
        (["yes"], "printed more than 8 MiB"),
        (["no such program"], "cannot run `no such program`"),
    ],
)
def test_a_subject_that_goes_wrong_is_an_error(repo, command, words):
    repo.commit(suite(case("a"), subject={"command": command}))
    assert words in evaluate(repo, code=1)["runs"][0]["error"]


def test_a_timed_out_command_leaves_no_child_behind(repo, tmp_path):
    pids = tmp_path / "pids"
    script = f"sleep 600 & echo $! >> {pids}; (setsid sleep 600 & echo $! >> {pids}); trap '' TERM; sleep 600"
    repo.commit(suite(case("a"), subject={"command": ["sh", "-c", script], "timeout": 1}))
    assert "ran for more than 1 s" in evaluate(repo, code=1)["runs"][0]["error"]
    for pid in map(int, pids.read_text().split()):
        assert eventually(
            lambda pid=pid: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"
        )


PATH = {
    "directives/make.yaml": "description: Make\nreports_state: {more: boolean}\n",
    "directives/ship.yaml": "description: Ship\nproduces_state: {shipped: true}\n",
    "paths/p.yaml": """
        applies_when: ready
        steps:
          - {directive: make, branches: [{when: more, next: make}], max_retries: 1}
          - {directive: ship, waits_for: approved}
    """,
}


@pytest.mark.parametrize(
    ("script", "visits", "ends"),
    [
        ({}, ["make", "ship"], "waiting"),
        ({"approvals": {"approved": True}}, ["make", "ship"], "completed"),
        ({"state": {}}, [], "idle"),
        (
            {"reports": {"make": [{"state": {"more": True}}, {"outcome": "failure"}]}},
            ["make"] * 3 + ["ship"],
            "waiting",
        ),
        ({"reports": {"make": [{"outcome": "failure"}] * 2}}, ["make"] * 2, "escalated"),
        ({"reports": {"make": [{"outcome": "skip"}]}}, ["make"], "active"),
        ({"reports": {"make": [{"state": {"more": 1}}]}}, ["make"], "active"),
    ],
)
def test_a_path_subject_walks_as_a_real_walk_would(repo, script, visits, ends):
    assertions = [
        {"ends": ends},
        {"not": {"visits": [*visits, "make"]}},
        *([{"visits": visits}] if visits else []),
    ]
    walked = {"id": "a", "state": {"ready": True}, "assertions": assertions} | script
    repo.commit(PATH | suite(walked, subject={"path": "p"}, directives=[]))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_a_path_suite_goes_stale_with_a_contract_and_not_with_wording(repo):
    walked = {
        "id": "a",
        "state": {"ready": True, "approved": True},
        "assertions": [{"state": "shipped"}],
    }
    repo.commit(PATH | suite(walked, subject={"path": "p"}, directives=[]))
    evaluate(repo)
    repo.write({"directives/ship.yaml": "description: Reworded\nproduces_state: {shipped: true}\n"})
    assert evaluate(repo)["stale"] == []
    repo.write({"directives/ship.yaml": "description: Ship\n"})
    assert evaluate(repo, code=1)["comparison"]["verdict"] == "worse"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("description: No cases\n", 1, "needs `cases`"),
        ("cases: []\n", 1, "`cases` is empty"),
        (
            "subject: {model: subjct}\ncases: [{id: a, prompt: p, assertions: [x]}]\n",
            1,
            "did you mean `subject`",
        ),
        (
            "directives: [e]\ncases: [{id: a, prompt: p, assertions: [x]}]\n",
            1,
            "there is no directive `e`",
        ),
        (
            "inputs: [../up]\ncases: [{id: a, prompt: p, assertions: [x]}]\n",
            1,
            "no file or folder `../up`",
        ),
        (
            "baseline: true\ncases: [{id: a, prompt: p, assertions: [x]}]\n",
            1,
            "a baseline runs without",
        ),
        ("cases_file: evals/absent.yaml\n", 1, "there is no file"),
        (
            "cases:\n- {id: a, prompt: p, assertions: [x]}\n- {id: a, prompt: q, assertions: [x]}\n",
            3,
            "already a case",
        ),
        ("cases:\n- {id: a, assertions: [x]}\n", 2, "a case needs `prompt`"),
        ("cases:\n- {id: a, promt: p, assertions: [x]}\n", 2, "did you mean `prompt`"),
        ("cases:\n- {id: a, prompt: p}\n", 2, "asserts nothing"),
        (
            "cases:\n- id: a\n  prompt: p\n  assertions:\n  - regex: '(a'\n",
            5,
            "not a regular expression",
        ),
        (
            "cases:\n- id: a\n  prompt: p\n  assertions:\n  - {contains: a, regex: b}\n",
            5,
            "has one test",
        ),
        (
            "cases:\n- id: a\n  prompt: p\n  assertions:\n  - not: {ends: completed}\n",
            5,
            "needs a path subject",
        ),
        (
            "cases:\n- id: a\n  prompt: p\n  assertions:\n  - json_schema: {type: text}\n",
            5,
            "not a JSON Schema",
        ),
        (
            "cases:\n- id: a\n  prompt: p\n  assertions:\n  - It says this: no\n",
            5,
            "quote a sentence",
        ),
        (
            "subject: {path: p}\ncases:\n- id: a\n  assertions:\n  - visits: [shp]\n",
            5,
            "did you mean `ship`",
        ),
    ],
)
def test_check_finds_a_suites_one_mistake(repo, text, line, words):
    repo.write(PATH | {"evals/s.yaml": text})
    [found] = repo.diagnostics()
    assert (found["file"], found["line"]) == ("evals/s.yaml", line)
    assert words in f"{found['message']} {found['hint']}"


def test_yaml_that_a_suite_names_is_not_a_suite_and_its_faults_are_its_own(repo):
    cases = (
        "- {id: 007, prompt: 1.10, files: [evals/data/pod.yaml], assertions: [{contains: 1.10}]}\n"
    )
    named = {
        "evals/s.yaml": "subject: {model: subject}\ninputs: [evals/data]\ncases_file: evals/cases.yaml\n"
    }
    repo.write(named | {"evals/cases.yaml": cases, "evals/data/pod.yaml": "kind: Pod\n"})
    assert (repo.diagnostics(), statuses(evaluate(repo))) == ([], {"007": "passed"})
    repo.write({"evals/cases.yaml": cases + "- {id: b, prompt: p, assertions: [{regex: '['}]}\n"})
    assert [(one["file"], one["line"]) for one in repo.diagnostics()] == [("evals/cases.yaml", 2)]
    assert evaluate(repo, code=1)["error"]["code"] == "broken-definition"


def test_junit_counts_each_kind_and_keeps_text_as_text(repo, server):
    server.answer = lambda asked: "\x00<b>&]]>" if not asked.is_for_the_judge else "No verdict"
    cases = [
        case("ok", {"contains": "b"}),
        case('"bad" <case>'),
        case("odd", "Judged"),
        {"id": "none", "prompt": "p"},
    ]
    repo.commit(suite(*cases))
    assert json.loads(repo.run("eval", "--json", "--junit", "out/junit.xml").out)["ok"] is False
    top = ElementTree.parse(repo.path / "out/junit.xml").getroot()
    assert [top.get(name) for name in ("tests", "failures", "errors", "skipped")] == [
        "4",
        "1",
        "1",
        "1",
    ]
    assert top.find(".//failure/..").get("name") == '"bad" <case>'
    assert "<b>&]]>" in top.find(".//failure").text


def test_a_folder_that_cannot_be_put_back_for_a_twin_case_is_an_error_that_the_next_run_mends(repo):
    twins = (case(name, {"file_exists": name}, prompt="same") for name in "ab")
    repo.commit(suite(*twins, subject={"command": ["sh", "-c", ":>a; ln -s a b"]}))
    assert statuses(evaluate(repo, code=1)) == {"a": "passed", "b": "error"}
    assert statuses(evaluate(repo)) == {"a": "passed", "b": "passed"}


def test_the_evidence_of_icontains_shows_the_match_after_letters_that_fold_to_two(repo):
    code = f"import os; os.write(1, {('ß' * 100 + ' Needle').encode()!r})"
    repo.commit(suite(case("a", {"icontains": "needle"}), subject={"command": python(code)}))
    assert "ß Needle" in evaluate(repo)["runs"][0]["assertion_results"][0]["evidence"]
