"""Past each limit the answer is a clear refusal, from a process with little memory and CPU time."""

import json

import pytest

from tests.evals.suites import case, python

resource = pytest.importorskip("resource")

MANY = 100_000
HUGE = b"#" * (2 * 2**20 + 1)
LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def capped(repo, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    child = repo.spawn("--json", *arguments, preexec_fn=cap)
    out, err = child.communicate()
    assert child.returncode in (0, 1, 2), err
    assert "Traceback" not in err
    return json.loads(out)


def directive(content):
    return {"directives/a.yaml": content}


def asserting(*assertions, subject=("cat",)):
    return {
        "evals/s.yaml": {"subject": {"command": list(subject)}, "cases": [case("a", *assertions)]}
    }


def cases(name, content):
    return {"evals/s.yaml": f"subject: {{command: [cat]}}\ncases_file: {name}\n", name: content}


TOO_LARGE = {
    "definition": (directive(HUGE), "2 MiB"),
    "configuration": ({".syncd.yaml": HUGE}, "2 MiB"),
    "instructions": (
        directive("description: A\ninstructions_file: a.md") | {"a.md": HUGE},
        "2 MiB",
    ),
    "skill": (directive("skill: s") | {"s/SKILL.md": HUGE}, "2 MiB"),
    "cases": (cases("c.csv", HUGE), "2 MiB"),
    "nesting": (directive("[" * MANY), "64 deep"),
    "nesting in JSON": (cases("c.json", "[" * MANY), "64 deep"),
    "values": (directive("[" * 60 + "1," * 10 * MANY + "]" * 60), "250,000"),
    "aliases": (directive(LAUGHS), "aliases"),
    "rows": (cases("c.csv", "prompt\n" + "x\n" * 9 * MANY), "50,000 rows"),
    "lines": (cases("c.jsonl", "{\n" * 9 * MANY), "50,000 rows"),
    "items": (cases("c.json", str([{}] * MANY)), "50,000 rows"),
    "columns": (cases("c.csv", "prompt" + ",a" * MANY + "\nx\n"), "1,000 columns"),
    "cells": (cases("c.csv", "prompt" + ",a" * 900 + "\nx" * 40_000), "2,000,000 cells"),
    "comparisons": (
        directive({"description": "A", "requires_state": {f"k{n}": 1 for n in range(2001)}}),
        "2,000",
    ),
    "long regex": (asserting({"regex": "(a|b)" * MANY}), "50,000"),
    "counts": (asserting({"regex": "((a{1000}[(]){1000}){1000}"}), "200,000"),
    "spaced counts": (asserting({"regex": "(?x)(a{10 000} ) # (\n {10 000}"}), "200,000"),
    "nested repeats": (asserting({"regex": "(" * 30 + "a" + ")+" * 30}), "200,000"),
    "schema": (asserting({"json_schema": {"type": [{"a": n} for n in range(20_000)]}}), "5,000"),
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
    [found] = [one for one in capped(repo, "check")["diagnostics"] if one["code"] == "too-large"]
    assert limit in found["message"]
    assert found["file"] in files


@pytest.mark.parametrize(
    ("condition", "limit"), [("not " * 40 + "a", "32 deep"), ("a or " * MANY, "10,000")], ids="ab"
)
def test_a_condition_is_limited_as_text(repo, condition, limit):
    repo.write(directive({"description": "A", "requires_state": condition}))
    assert limit in capped(repo, "check")["diagnostics"][0]["message"]


def test_a_flood_of_one_fault_is_cut_short(repo):
    twice = "".join(f"  k{n}: [1]\n" * 2 for n in range(20_000))
    unknown = "".join(f"k{n}: 1\n" for n in range(20_000))
    repo.write(directive(f"description: A\nmetadata:\n{twice}{unknown}"))
    codes = [one["code"] for one in capped(repo, "check")["diagnostics"]]
    assert codes == ["duplicate-key"] * 500 + ["schema"] * 500


def test_long_runs_of_text_are_read_in_linear_time(repo):
    repo.write(directive("# #a\ndescription: '" + "description: x " * MANY + "'"))
    repo.write(cases("c.json", json.dumps([case("a") | {"1" * 5 * MANY + "a": "b"}])))
    assert capped(repo, "check")["diagnostics"] == []


IMPORTS = {
    "large.csv": (HUGE, "2 MiB"),
    "deep.json": ("[" * MANY, "64 deep"),
    "laughs.yaml": (LAUGHS, "aliases"),
    "wide.csv": ("name,description" + ",a" * MANY + "\na,A\n", "1,000 columns"),
    "field.csv": ("name,description,time,command\na,A,9pm," + "${" * 5 * MANY, "10,000 characters"),
}


@pytest.mark.parametrize("name", IMPORTS)
def test_an_import_names_the_limit(repo, name):
    repo.write({name: IMPORTS[name][0]})
    [problem] = capped(repo, "import", "directives", name)["problems"]
    assert IMPORTS[name][1] in problem["message"]


def test_an_import_does_not_load_a_vast_file(repo):
    with open(repo.path / "a.json", "wb") as stream:
        stream.truncate(2**31)
    assert "64 MiB" in capped(repo, "import", "aifp", "a.json")["problems"][0]["message"]


def test_labels_are_limited(repo):
    repo.write({"labels.csv": HUGE})
    assert "2 MiB" in capped(repo, "calibrate", "labels.csv")["error"]["message"]


def test_state_and_words_are_limited(repo):
    repo.commit(directive("description: A") | {"paths/p.yaml": "steps: [a]"})
    values = [part for key in "abc" for part in ("--set", f"{key}={'x' * MANY}")]
    assert capped(repo, "start", "p", *values)["error"]["code"] == "too-large"
    assert "200" in json.dumps(capped(repo, "start", "p", "--project", "x" * 201)["error"])
    repo.syncd("start", "p")
    assert capped(repo, "stop", "--reason", "x" * MANY)["error"]["code"] == "too-large"


def graded(repo, files):
    repo.commit(files)
    repo.syncd("trust", "--yes")
    return json.dumps(capped(repo, "eval", "s"))


@pytest.mark.parametrize(
    "assertion", [{"regex": '^"(a|aa)+"'}, {"json_schema": {"pattern": "^(a|aa)+$"}}], ids="rs"
)
def test_a_pattern_that_backtracks_is_stopped(repo, assertion):
    subject = python("print('\"' + 'a' * 80 + '!\"')")
    assert "ran for more than 5 s" in graded(repo, asserting(assertion, subject=subject))


def test_an_endless_output_is_stopped(repo):
    assert "more than 8 MiB" in graded(repo, asserting(subject=python("print('a' * 9 * 2**20)")))


@pytest.mark.parametrize("is_spawned", [True, False], ids=["git", "libgit2"])
def test_a_huge_object_in_git_is_never_loaded(repo, is_spawned):
    huge = b"#" * (64 * 2**20 + 1)
    repo.commit({"records/huge.json": huge} | directive(huge))
    repo.git("update-ref", "refs/syncd/records", "HEAD")
    ask = (lambda *given: capped(repo, *given)) if is_spawned else repo.syncd
    assert ask("sql", "select code from diagnostics") == [{"code": "too-large"}]
    assert any("records/huge.json" in one and "64 MiB" in one for one in ask("next")["warnings"])
