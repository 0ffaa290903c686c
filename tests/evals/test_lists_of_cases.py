"""A suite whose `cases_file` is a list, or is large."""

import json

import pytest

from syncd.core.definitions.suites.cases import rules
from syncd.evals import snapshot
from tests.evals.suites import case

LONG_PROMPT = "word " * 900


def build_suite(cases_file, command=("cat",)):
    return {"evals/s.yaml": {"subject": {"command": list(command)}, "cases_file": cases_file}}


def as_lines(*cases):
    return "".join(json.dumps(row) + "\n" for row in cases)


def ask(prompt, **fields):
    return {"prompt": prompt, "assertions": [{"contains": prompt}], **fields}


def list_case_ids(repo):
    return sorted(row["eval_id"] for row in repo.syncd("sql", "select eval_id from evals"))


def list_places(repo):
    return [(found["code"], found["file"], found["line"]) for found in repo.diagnostics()]


@pytest.fixture(autouse=True)
def trusted(monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "all")


def test_the_files_may_be_of_different_kinds(repo):
    files = {
        "evals/a.jsonl": as_lines(ask("A", id="a")),
        "evals/b.csv": "id,prompt,contains\nb,B,B\n",
        "evals/c.yaml": json.dumps([case("c", {"contains": "c"})]),
    }
    repo.commit(files | build_suite(list(files)))
    assert list_case_ids(repo) == ["s/a", "s/b", "s/c"]


def test_splitting_a_file_leaves_its_results_current(repo):
    repo.commit(build_suite("all.jsonl") | {"all.jsonl": as_lines(ask("A"), ask("B"))})
    repo.syncd("eval")
    parts = {"a.jsonl": as_lines(ask("A")), "b.jsonl": as_lines(ask("B"))}
    repo.commit(build_suite(list(parts)) | parts)
    [result] = repo.syncd("eval", "--dry-run")["suites"]
    assert result["stale"] == []


def test_an_edit_to_any_file_reaches_the_index(repo):
    parts = {"a.jsonl": as_lines(ask("A")), "b.jsonl": as_lines(ask("B"))}
    repo.commit(build_suite(list(parts)) | parts)
    list_case_ids(repo)
    repo.commit({"a.jsonl": as_lines(ask("A"), ask("C"))})
    assert list_case_ids(repo) == ["s/1", "s/2", "s/3"]


@pytest.mark.parametrize(
    ("faulty", "code"),
    [
        ("{\n", "schema"),
        (as_lines(ask("C", id="a")), "duplicate-name"),
        (as_lines(ask("C", state=1)), "schema"),
    ],
    ids=["syntax", "id in another file", "schema"],
)
def test_a_fault_is_placed_in_its_own_file(repo, faulty, code):
    files = {
        "a.jsonl": as_lines(ask("A", id="a")),
        "b.jsonl": as_lines(ask("B", id="b")) + "\n" + faulty,
        "c.jsonl": as_lines(ask("D", id="d")),
    }
    repo.write(files | build_suite(list(files)))
    assert list_places(repo) == [(code, "b.jsonl", 3)]


def test_a_missing_file_is_marked_in_the_list(repo):
    suite = "subject: {command: [cat]}\ncases_file:\n- a.jsonl\n- absent.jsonl\n"
    repo.write({"evals/s.yaml": suite, "a.jsonl": as_lines(ask("A"))})
    assert list_places(repo) == [("unknown-reference", "evals/s.yaml", 4)]


@pytest.mark.parametrize("listed", [[], ["a.jsonl", "a.jsonl"], [["a.jsonl"]]])
def test_a_list_names_some_files_once_each(repo, listed):
    repo.write(build_suite(listed) | {"a.jsonl": as_lines(ask("A"))})
    assert [place[:2] for place in list_places(repo)] == [("schema", "evals/s.yaml")]


def test_a_fault_that_two_suites_share_is_reported_once(repo):
    repo.write(build_suite("a.jsonl") | {"a.jsonl": as_lines(ask("A")) + "{\n"})
    repo.diagnostics()
    repo.write({"evals/t.yaml": build_suite(["a.jsonl"])["evals/s.yaml"]})
    assert list_places(repo) == [("schema", "a.jsonl", 2)]


def test_each_case_finds_its_files_beside_its_own_file(repo):
    for name in ("one", "two"):
        row = ask(name, files=["input.txt"])
        repo.write({f"{name}/cases.jsonl": as_lines(row), f"{name}/input.txt": name})
    repo.commit(build_suite(["one/cases.jsonl", "two/cases.jsonl"], ["cat", "input.txt"]))
    [result] = repo.syncd("eval")["suites"]
    assert [run["status"] for run in result["runs"]] == ["passed", "passed"]


@pytest.mark.parametrize(
    ("file", "header", "row", "faulty"),
    [
        ("c.jsonl", "", '{{"id": "{}", "prompt": "{}", "expected": "x"}}\n', "{\n"),
        ("c.csv", "id,prompt,expected\n", "{},{},x\n", "a,b,c,d\n"),
        ("c.yaml", "", "- {{id: c{}, prompt: {}, expected_output: x}}\n", "- 1\n"),
    ],
    ids=["jsonl", "csv", "yaml"],
)
def test_a_fault_far_into_a_large_file_has_its_line(repo, file, header, row, faulty):
    text = header + "".join(row.format(number, LONG_PROMPT) for number in range(500)) + faulty
    repo.write(build_suite(file) | {file: text})
    assert list_places(repo) == [("schema", file, text.count("\n"))]


def test_a_file_past_a_limit_is_told_to_become_a_list(repo):
    repo.write(build_suite("c.csv") | {"c.csv": "prompt\n" + "x\n" * 50_001})
    [refusal] = repo.diagnostics()
    assert "list the parts under `cases_file`; start each with the header" in refusal["hint"]


def test_the_files_of_one_suite_are_limited_together(repo, monkeypatch):
    parts = {"a.jsonl": as_lines(ask("A")), "b.jsonl": as_lines(ask("B"))}
    monkeypatch.setattr(rules, "MAX_SUITE_BYTES", len(parts["a.jsonl"]))
    repo.write(build_suite(list(parts)) | parts)
    assert list_places(repo) == [("too-large", "b.jsonl", 1)]


@pytest.fixture
def oversized(repo, monkeypatch):
    """A suite whose snapshot fits only with its prompt shortened."""
    monkeypatch.setattr(snapshot, "LARGEST_OBJECT", 3_000)
    repo.commit(build_suite("c.jsonl") | {"c.jsonl": as_lines(ask(LONG_PROMPT + "end"))})
    return repo


def test_a_shortened_snapshot_still_runs_the_whole_prompt(oversized):
    [result] = oversized.syncd("eval")["suites"]
    assert [run["status"] for run in result["runs"]] == ["passed"]


def test_a_change_past_the_cut_is_still_named(oversized):
    oversized.syncd("eval")
    oversized.commit({"c.jsonl": as_lines(ask(LONG_PROMPT + "fin"))})
    [result] = oversized.syncd("eval", "--dry-run")["suites"]
    assert result["stale"][0]["why"] == "its prompt changed"


def test_a_snapshot_that_cannot_fit_is_refused_before_anything_runs(oversized, monkeypatch):
    monkeypatch.setattr(snapshot, "LARGEST_OBJECT", 100)
    [result] = oversized.syncd("eval", code=1)["suites"]
    assert result["error"]["code"] == "too-large"
    assert oversized.syncd("sql", "select id from records") == []
