"""What `check` says of paths that call paths."""

import pytest

from tests.storage.index.test_incremental_compile import dump_index

CALL = {"path": "inner"}
DIRECTIVES = {
    "directives/plain.yaml": "description: Plain\n",
    "directives/make.yaml": "description: Make\nproduces_state: {ok: true}\n",
    "directives/drop.yaml": "description: Drop\ninvalidates_state: [ok]\n",
    "directives/need.yaml": "description: Need\nrequires_state: ok\n",
}


def write_paths(repo, **paths):
    files = {
        f"paths/{name}.yaml": {"steps": path} if isinstance(path, list) else path
        for name, path in paths.items()
    }
    repo.write(DIRECTIVES | files)


def check(repo, **paths):
    write_paths(repo, **paths)
    return repo.diagnostics()


def summarize(diagnostics):
    return [(found["code"], found["file"]) for found in diagnostics]


def test_callee_may_need_what_its_caller_makes(repo):
    assert check(repo, p=["make", CALL], inner={"applies_when": "ok", "steps": ["need"]}) == []


def test_unmet_entry_is_marked_at_the_call_with_a_trace_through_an_earlier_one(repo):
    outer = "steps:\n  - make\n  - path: first\n  - path: inner\n"
    inner = {"applies_when": "ok", "steps": ["need"]}
    (found,) = check(repo, p=outer, first=["plain", "drop"], inner=inner)
    assert (found["code"], found["file"], found["line"]) == ("unmet-requirement", "paths/p.yaml", 4)
    steps = [event["step"] for event in found["trace"]]
    assert steps == ["make", "first.plain", "first.drop", "inner"]


def test_callers_invariant_is_proved_inside_the_call(repo):
    (found,) = check(repo, p={"invariant": "ok", "steps": [CALL]}, inner=["drop", "plain"])
    assert (found["code"], found["step"]) == ("broken-invariant", "inner.plain")


def test_next_on_failure_is_proved(repo):
    (found,) = check(repo, p=[{**CALL, "next_on_failure": "need"}, "need"], inner=["make"])
    assert [event["event"] for event in found["trace"]] == ["out_of_retries", "arrive"]


@pytest.mark.parametrize(
    ("inner", "code"),
    [
        (["need"], "unmet-requirement"),
        ([{"directive": "plain", "next_on_success": "plain"}], "no-exit"),
        ([{"directive": "plain", "next_on_success": "end"}, "make"], "unreachable-step"),
        ([{"directive": "plain", "deliverables": ["${x}"]}], "unfilled-placeholder"),
        (["missing"], "unknown-reference"),
    ],
)
def test_inner_fault_is_reported_once_in_its_own_file(repo, inner, code):
    diagnostics = check(repo, p=[CALL], q=[{"path": "p"}], inner=inner)
    assert summarize(diagnostics) == [(code, "paths/inner.yaml")]


def test_fault_of_a_step_after_a_call_is_marked_at_that_step(repo):
    outer = "steps:\n  - path: inner\n  - {directive: plain, deliverables: ['${x}']}\n  - make\n"
    assert [found["line"] for found in check(repo, p=outer, inner=["plain", "make"])] == [3]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([{**CALL, "directive": "plain"}], "not both"),
        ([{"id": "x"}], "directive"),
        ([{**CALL, "required": False}], "has no `required`"),
        ([{**CALL, "edits": []}], "has no `edits`"),
        ([{"directive": "plain", "next_on_success": "inner.make"}, CALL], "step inside it"),
        ([CALL, CALL], "already a step"),
        ([{**CALL, "id": "a.b"}], "`id` cannot be"),
        ([{"path": "chain"}], "is a chain"),
        ([{"path": "iner"}], "did you mean `inner`"),
        ([{"path": ["inner"]}], "text"),
        ([CALL, {"directive": "plain", "independent_of": ["inner.mak"]}], "inner.make"),
        ([{**CALL, "independent_of": ["inner.make"]}], "itself"),
    ],
)
def test_bad_call_is_an_error_that_says_why(repo, steps, words):
    chain = {"contracts": [{"id": "k", "description": "K"}]}
    write_paths(repo, p=steps, inner=["make"], chain=chain)
    ran = repo.run("check")
    assert ran.code == 1
    assert words in ran.out


def test_each_path_that_reaches_itself_is_a_cycle(repo):
    diagnostics = check(repo, p=[CALL], inner=[{"path": "p"}], q=[{"path": "q"}], r=[CALL])
    assert summarize(diagnostics) == [("cycle", f"paths/{n}.yaml") for n in ("inner", "p", "q")]


def test_doubling_is_refused_where_it_passes_the_limit(repo):
    paths = {f"p{n}": [{"id": i, "path": f"p{n - 1}"} for i in "ab"] for n in range(1, 60)}
    assert summarize(check(repo, p0=["plain"], **paths)) == [("too-large", "paths/p10.yaml")]


def test_long_line_of_calls_is_refused_where_it_is_too_deep(repo):
    paths = {f"p{n}": [{"path": f"p{n - 1}"}] for n in range(1, 1100)}
    assert summarize(check(repo, p0=["plain"], **paths)) == [("too-large", "paths/p17.yaml")]


@pytest.fixture
def layered(repo):
    write_paths(repo, p=[{"path": "middle"}, "need"], middle=[CALL], inner=["make"])
    repo.commit()
    repo.syncd("list", "paths")
    return repo


def test_staged_change_to_a_callee_is_proved_in_every_caller(layered):
    layered.write({"paths/inner.yaml": {"steps": ["plain"]}})
    layered.git("add", "-A")
    assert summarize(layered.diagnostics("--staged")) == [("unmet-requirement", "paths/p.yaml")]


def test_caller_of_a_broken_path_is_not_served(layered):
    layered.commit({"paths/inner.yaml": "steps: ["})
    assert "paths/inner.yaml has errors" in layered.refused("start", "p")["message"]


def test_sql_lists_nested_calls(layered):
    query = "select call_id from directive_path_calls where path_id = 'p' order by 1"
    assert layered.column(query) == ["middle", "middle.inner"]


@pytest.mark.parametrize(
    "change",
    [
        {"paths/inner.yaml": {"steps": ["plain", "make"]}},
        {"paths/inner.yaml": {"steps": [{"path": "p"}]}},
        {"paths/inner.yaml": None},
        {"paths/middle.yaml": {"steps": ["make"]}},
        {"directives/make.yaml": "description: Other\nproduces_state: {ok: true}\n"},
    ],
)
def test_index_after_a_callee_changes_equals_a_rebuilt_one(layered, change):
    layered.commit(change)
    clone = layered.clone("fresh")
    for repo in (layered, clone):
        repo.run("list", "paths")
    assert dump_index(layered) == dump_index(clone)


@pytest.mark.parametrize("step", ["inner", {"directive": "inner"}])
def test_path_named_as_a_directive_is_told_how_to_call_it(repo, step):
    (found,) = check(repo, p=[step], inner=["plain"])
    assert "`path: inner`" in found["hint"]


def test_long_line_of_calls_gives_only_the_first_call_and_the_last_cause(repo):
    write_paths(repo, p=[{"path": "q"}], q=[{"path": "r"}], r=[CALL], inner="steps: [\n")
    repo.commit({})
    message = repo.refused("show", "path:p")["message"]
    assert message.endswith("it calls the path `q`, and paths/inner.yaml has errors")
