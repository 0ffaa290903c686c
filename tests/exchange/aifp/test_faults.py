import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exchange.aifp.samples import directive, flow, helper, link
from tests.repos import Repo


def only_problem(result):
    [problem] = result["problems"]
    assert problem["hint"]
    return problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[\n{"name": "b",]', "not valid JSON at line 2"),
        (b"", "empty"),
        ('[{"name": "caf\xe9"}]'.encode("cp1252"), "0xE9 is not valid UTF-8"),
        (b"[" * 100_000, "nests too deep"),
        (b'{"flows": 3}', "`flows` is not a list"),
        (b'[{"name": "b", "description": "x", "description": "y"}]', "`b` has `description` twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_named_and_the_others_are_imported(importing, content, cause):
    file = importing.save("bad.json", content)
    result = importing.run(directives=[directive("a")], code=1)
    problem = only_problem(result)
    assert (problem["file"], problem["record"]) == (str(file), None)
    assert cause in problem["message"]
    assert "directives/a.yaml" in result["written"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (7, "not an object"),
        ({"description": "x"}, "no `name`"),
        ({"name": "b"}, "no `description`"),
        (directive("A", description="Other."), "name is taken by directive 1 (a)"),
        (directive("b", trigger={"type": "time"}), "automation"),
        (directive("b", note="\ud800"), "half of a character"),
        (directive("b", workflow=json.loads("[" * 60 + "]" * 60)), "nest more than"),
        *[
            (directive(name), "cannot be a name")
            for name in ("../../x", "/x", "a/b", "..\\x", ".git", "x" * 300, 5)
        ],
    ],
)
def test_a_faulty_record_is_named_and_the_others_are_imported(importing, record, cause):
    importing.save("all.json", [directive("a"), record, directive("c")])
    before = importing.snapshot()
    problem = only_problem(importing.run(code=1))
    assert problem["record"].startswith("directive 2")
    assert cause in problem["message"]
    assert {file.name for file in importing.snapshot().keys() - before} == {
        ".syncd.yaml",
        "a.yaml",
        "c.yaml",
    }


@pytest.mark.parametrize(
    "field",
    [
        {"level": "high"},
        {"level": -1},
        {"level": True},
        {"confidence_threshold": 70},
        {"intent_keywords_json": [{"a": 1}]},
        {"roadblocks_json": [{"issue": "alone"}]},
    ],
)
def test_a_field_that_does_not_fit_is_reported_and_kept(importing, field):
    problem = only_problem(importing.run(directives=[directive("a", **field)], code=1))
    assert f"`{next(iter(field))}`" in problem["message"]
    assert importing.read("a") == {"description": "Do it.", "metadata": field}


def test_faulty_parameters_are_reported_and_kept(importing):
    parameters = [{"name": "a", "type": "Widget"}, {"name": "a"}, {"name": "**rest"}]
    result = importing.run(helpers=[helper("h", parameters=parameters)], code=1)
    assert [one["message"][:11] for one in result["problems"]] == [
        "parameter 1",
        "parameter 2",
        "parameter 3",
    ]
    assert importing.read("h")["parameters"] == [{"name": "a", "metadata": {"type": "Widget"}}]
    assert importing.read("h")["metadata"] == {"parameters": parameters[1:]}


def test_links_to_nothing_are_reported_and_kept(importing):
    flows = [
        flow("plan", "plam", "k", "true"),
        flow("gone", "plan", "k", "true"),
        flow("plan", "plan", "a b", "true"),
    ]
    result = importing.run(
        directives=[directive("plan", parent_directive="gone")],
        flows=[*flows, flow("*", "gone")],
        helpers=[helper("h", link("gone", description="Why."))],
        code=1,
    )
    assert [problem["record"] for problem in result["problems"]] == [
        "directive 1 (plan)",
        "flow 1 (plan -> plam)",
        "flow 2 (gone -> plan)",
        "flow 3 (plan -> plan)",
        "flow 4 (* -> gone)",
        "helper 1 (h)",
    ]
    assert result["problems"][1]["hint"] == "did you mean `plan`?"
    assert result["counts"] == {"directives": 1, "flows": 0, "helpers": 1, "helper_links": 0}
    assert importing.read("plan")["metadata"] == {
        "parent_directive": "gone",
        "unconverted_flows": flows,
    }
    assert importing.read("h")["metadata"] == {
        "used_by_directives": [link("gone", description="Why.")]
    }


def test_a_parent_cycle_is_cut_in_one_place(importing):
    directives = [directive("a", parent_directive="b"), directive("b", parent_directive="a")]
    assert (
        "its own ancestor" in only_problem(importing.run(directives=directives, code=1))["message"]
    )
    assert importing.read("a")["metadata"] == {"parent_directive": "b"}
    assert importing.read("b")["parent"] == "a"


def test_a_directive_that_is_too_large_takes_the_links_to_it_along(importing):
    directives = [directive("a", parent_directive="huge"), directive("huge", note="x" * 2**21)]
    result = importing.run(directives=directives, code=1)
    assert "larger than 2 MiB" in result["problems"][0]["message"]
    assert "`huge` could not be converted" in result["problems"][1]["message"]
    assert result["written"] == [".syncd.yaml", "directives/a.yaml"]


def test_unreadable_markdown_is_reported_and_the_directive_is_imported(importing):
    importing.save("a.md", "café".encode("cp1252"))
    result = importing.run(directives=[directive("a", md_file_path="a.md")], code=1)
    assert "a.md: byte 0xE9" in only_problem(result)["message"]
    assert result["counts"]["directives"] == 1


def test_other_json_is_passed_over_in_a_folder_and_is_an_error_when_named(importing):
    other = importing.save("package.json", {"name": "x", "description": "y"})
    assert "holds no AIFP" in only_problem(importing.run(other, code=1))["message"]
    assert importing.run(code=1)["error"]["code"] == "nothing-to-import"
    assert importing.run("absent", code=2)["error"]["code"] == "no-source"
    assert not (importing.repo.path / ".syncd.yaml").exists()
    importing.save("a.json", [directive("a")])
    ran = importing.repo.run("import", "aifp", importing.folder)
    assert ran.code == 0
    assert f"passed over {other}" in ran.err


def test_a_person_reads_file_record_cause_and_remedy(importing):
    file = importing.save("a.json", [directive("a"), {"name": "b"}])
    ran = importing.repo.run("import", "aifp", file)
    assert ran.code == 1
    assert ran.err.splitlines() == [
        f"{file}: error: directive 2 (b): not imported: it has no `description`",
        "   = help: add `description`",
    ]
    assert ran.out.startswith("Imported 1 directive.\n")


NAMES = st.sampled_from(["a", "b", "c", "A", "*", "user", "../x"])
ANYTHING = st.recursive(
    NAMES
    | st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.just("[1]"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "issue", "x"]), inner)
    ),
    max_leaves=4,
)


def records(required, optional, **others):
    fields = dict.fromkeys(optional.split(), NAMES | ANYTHING) | others
    return st.lists(
        st.fixed_dictionaries(dict.fromkeys(required.split(), NAMES), optional=fields), max_size=4
    )


@settings(max_examples=60)
@given(
    records(
        "name description",
        "type level parent_directive category workflow roadblocks_json keywords md_file_path unconverted_flows",
    ),
    records(
        "from_directive to_directive",
        "condition_key condition_value priority flow_type description metadata",
    ),
    records(
        "name purpose",
        "target_database return_type",
        parameters=records("name", "type required default") | ANYTHING,
        used_by_directives=records(
            "directive_name", "sequence_order is_required parameters_mapping"
        )
        | ANYTHING,
    ),
)
def test_whatever_the_records_hold_the_result_is_valid_and_stable(
    tmp_path_factory, directives, flows, helpers
):
    repo = Repo.create(tmp_path_factory.mktemp("any") / "repo")
    repo.write(
        {
            "all.json": {
                "directives": [directive("z"), *directives],
                "flows": flows,
                "helpers": helpers,
            }
        }
    )
    first, second = (
        json.loads(repo.run("--json", "import", "aifp", "all.json").out) for _ in range(2)
    )
    assert repo.diagnostics() == []
    assert (second["written"], second["kept"]) == ([], [])
    assert [".syncd.yaml", *second["unchanged"]] == first["written"]
