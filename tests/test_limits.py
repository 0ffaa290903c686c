"""Past each limit the answer is a clear refusal, given with little memory and CPU time."""

import json
from functools import partial

import pytest

from syncd.base.codes import Code
from tests.evals.suites import case, python

resource = pytest.importorskip("resource")

MANY = 100_000
HUGE = b"#" * (2 * 2**20 + 1)
LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def run_capped(repo, *arguments):
    """Run syncd in a process with limited memory and CPU time, and return its reply."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    child = repo.spawn("--json", *arguments, preexec_fn=cap)
    out, err = child.communicate()
    assert child.returncode in (0, 1, 2), err
    assert "Traceback" not in err
    return json.loads(out)


def directive_file(content):
    return {"directives/a.yaml": content}


def suite_file(*assertions, subject=("cat",)):
    return {
        "evals/s.yaml": {"subject": {"command": list(subject)}, "cases": [case("a", *assertions)]}
    }


def cases_files(name, content):
    return {"evals/s.yaml": f"subject: {{command: [cat]}}\ncases_file: {name}\n", name: content}


TOO_LARGE = {
    "definition": (directive_file(HUGE), "2 MiB"),
    "configuration": ({".syncd.yaml": HUGE}, "2 MiB"),
    "instructions": (
        directive_file("description: A\ninstructions_file: a.md") | {"a.md": HUGE},
        "2 MiB",
    ),
    "skill": (directive_file("skill: s") | {"s/SKILL.md": HUGE}, "2 MiB"),
    "nesting": (directive_file("[" * MANY), "64 deep"),
    "nesting in JSON": (cases_files("c.json", "[" * MANY), "64 deep"),
    "values": (directive_file("[" * 60 + "1," * 10 * MANY + "]" * 60), "250,000"),
    "aliases": (directive_file(LAUGHS), "aliases"),
    "rows": (cases_files("c.csv", "prompt\n" + "x\n" * 9 * MANY), "50,000 rows"),
    "lines": (cases_files("c.jsonl", "{\n" * 9 * MANY), "50,000 rows"),
    "items": (cases_files("c.json", str([{}] * MANY)), "50,000 rows"),
    "collections": (cases_files("c.json", str([[]] * 21 * MANY)), "2,000,000 lists"),
    "columns": (cases_files("c.csv", "prompt" + ",a" * MANY + "\nx\n"), "1,000 columns"),
    "cells": (cases_files("c.csv", "prompt" + ",a" * 900 + "\nx" * 40_000), "2,000,000 cells"),
    "comparisons": (
        directive_file({"description": "A", "requires_state": {f"k{n}": 1 for n in range(2001)}}),
        "2,000",
    ),
    "long regex": (suite_file({"regex": "(a|b)" * MANY}), "50,000"),
    "counts": (suite_file({"regex": "((a{1000}[(]){1000}){1000}"}), "200,000"),
    "spaced counts": (suite_file({"regex": "(?x)(a{10 000} ) # (\n {10 000}"}), "200,000"),
    "nested repeats": (suite_file({"regex": "(" * 30 + "a" + ")+" * 30}), "200,000"),
    "schema": (suite_file({"json_schema": {"type": [{"a": n} for n in range(20_000)]}}), "5,000"),
    "ignore": (
        {".syncd.yaml": {"format": 1, "ignore": ["*a" * 14]}, f"paths/{'a' * 60}.yaml": ""},
        "wildcards",
    ),
    "deliverables": (
        {"paths/p.yaml": {"contracts": [{"id": "c", "deliverables": ["*a" * 14]}]}},
        "wildcards",
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_check_refuses_what_is_too_large(repo, name):
    files, limit = TOO_LARGE[name]
    repo.write(files)
    diagnostics = run_capped(repo, "check")["diagnostics"]
    [refusal] = [diagnostic for diagnostic in diagnostics if diagnostic["code"] == Code.TOO_LARGE]
    assert limit in refusal["message"]
    assert refusal["file"] in files


@pytest.mark.parametrize(
    ("condition", "limit"),
    [("not " * 40 + "a", "32 deep"), ("a or " * MANY, "10,000")],
    ids=["deep", "long"],
)
def test_a_condition_is_limited_as_text(repo, condition, limit):
    repo.write(directive_file({"description": "A", "requires_state": condition}))
    assert limit in run_capped(repo, "check")["diagnostics"][0]["message"]


def test_a_flood_of_one_fault_is_cut_short(repo):
    twice = "".join(f"  k{n}: [1]\n" * 2 for n in range(20_000))
    unknown = "".join(f"k{n}: 1\n" for n in range(20_000))
    repo.write(directive_file(f"description: A\nmetadata:\n{twice}{unknown}"))
    codes = [diagnostic["code"] for diagnostic in run_capped(repo, "check")["diagnostics"]]
    assert codes == [Code.DUPLICATE_KEY] * 500 + [Code.SCHEMA] * 500


def test_long_runs_of_text_are_read_in_linear_time(repo):
    repo.write(directive_file("# #a\ndescription: '" + "description: x " * MANY + "'"))
    repo.write(cases_files("c.json", json.dumps([case("a") | {"1" * 5 * MANY + "a": "b"}])))
    [unread_field] = run_capped(repo, "check")["diagnostics"]
    assert unread_field["code"] == Code.NOT_READ


IMPORTS = {
    "large.csv": (HUGE, "2 MiB"),
    "deep.json": ("[" * MANY, "64 deep"),
    "laughs.yaml": (LAUGHS, "aliases"),
    "wide.csv": ("name,description" + ",a" * MANY + "\na,A\n", "1,000 columns"),
    "field.csv": ("name,description,time,command\na,A,9pm," + "${" * 5 * MANY, "10,000 characters"),
}


@pytest.mark.parametrize("name", IMPORTS)
def test_an_import_names_the_limit(repo, name):
    content, limit = IMPORTS[name]
    repo.write({name: content})
    [problem] = run_capped(repo, "import", "directives", name)["problems"]
    assert limit in problem["message"]


def test_an_import_does_not_load_a_vast_file(repo):
    with open(repo.path / "a.json", "wb") as stream:
        stream.truncate(2**31)
    assert "64 MiB" in run_capped(repo, "import", "aifp", "a.json")["problems"][0]["message"]


def test_a_file_of_cases_is_limited(repo):
    repo.write(cases_files("c.jsonl", ""))
    with open(repo.path / "c.jsonl", "wb") as stream:
        stream.truncate(256 * 2**20 + 1)
    [refusal] = run_capped(repo, "check")["diagnostics"]
    assert "256 MiB" in refusal["message"]


def test_labels_are_limited(repo):
    repo.write({"labels.csv": HUGE})
    assert "2 MiB" in run_capped(repo, "calibrate", "labels.csv")["error"]["message"]


@pytest.fixture
def repo_with_path(repo):
    repo.commit(directive_file("description: A") | {"paths/p.yaml": "steps: [a]"})
    return repo


def test_state_is_limited(repo_with_path):
    values = [part for key in "abc" for part in ("--set", f"{key}={'x' * MANY}")]
    assert run_capped(repo_with_path, "start", "p", *values)["error"]["code"] == Code.TOO_LARGE


def test_the_name_of_a_project_is_limited(repo_with_path):
    error = run_capped(repo_with_path, "start", "p", "--project", "x" * 201)["error"]
    assert "200" in json.dumps(error)


def test_a_reason_is_limited(repo_with_path):
    repo_with_path.syncd("start", "p")
    assert (
        run_capped(repo_with_path, "stop", "--reason", "x" * MANY)["error"]["code"]
        == Code.TOO_LARGE
    )


def run_suite(repo, files):
    repo.commit(files)
    repo.syncd("trust", "--yes")
    return json.dumps(run_capped(repo, "eval", "s"))


@pytest.mark.parametrize(
    "assertion",
    [{"regex": '^"(a|aa)+"'}, {"json_schema": {"pattern": "^(a|aa)+$"}}],
    ids=["regex", "schema"],
)
def test_a_pattern_that_backtracks_is_stopped(repo, assertion):
    subject = python("print('\"' + 'a' * 80 + '!\"')")
    assert "ran for more than 5 s" in run_suite(repo, suite_file(assertion, subject=subject))


def test_an_endless_output_is_stopped(repo):
    assert "more than 8 MiB" in run_suite(
        repo, suite_file(subject=python("print('a' * 9 * 2**20)"))
    )


def commit_folder_alone(repo, folder):
    tree = repo.git("mktree", input=repo.git("ls-tree", "HEAD", folder))
    return repo.git("commit-tree", "-m", "Record", tree)


@pytest.mark.parametrize("is_spawned", [True, False], ids=["git", "libgit2"])
def test_a_huge_object_in_git_is_never_loaded(repo, is_spawned):
    huge = b"#" * (64 * 2**20 + 1)
    repo.commit({"records/huge.json": huge} | directive_file(huge))
    repo.git("update-ref", "refs/syncd/records", commit_folder_alone(repo, "records"))
    ask = partial(run_capped, repo) if is_spawned else repo.syncd
    assert ask("sql", "select code from diagnostics") == [{"code": Code.TOO_LARGE}]
    warnings = ask("next")["warnings"]
    assert any("records/huge.json" in warning and "64 MiB" in warning for warning in warnings)
