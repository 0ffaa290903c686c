import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exchange.aifp.samples import directive, flow, helper, link
from tests.repos import Repo


def get_only_problem(result):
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
def test_a_faulty_file_holds_up_no_other(importer, content, cause):
    file = importer.save("bad.json", content)
    result = importer.run(directives=[directive("a")], code=1)
    problem = get_only_problem(result)
    assert problem["file"] == str(file)
    assert problem["record"] is None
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
def test_a_faulty_record_holds_up_no_other(importer, record, cause):
    importer.save("all.json", [directive("a"), record, directive("c")])
    before = importer.snapshot()
    problem = get_only_problem(importer.run(code=1))
    assert problem["record"].startswith("directive 2")
    assert cause in problem["message"]
    new_files = importer.snapshot().keys() - before
    assert {file.name for file in new_files} == {".syncd.yaml", "a.yaml", "c.yaml"}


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
def test_a_field_that_does_not_fit_is_kept_in_metadata(importer, field):
    problem = get_only_problem(importer.run(directives=[directive("a", **field)], code=1))
    assert f"`{next(iter(field))}`" in problem["message"]
    assert importer.read("a") == {"description": "Do it.", "metadata": field}


def test_faulty_parameters_are_kept_in_metadata(importer):
    parameters = [{"name": "a", "type": "Widget"}, {"name": "a"}, {"name": "**rest"}]
    result = importer.run(helpers=[helper("h", parameters=parameters)], code=1)
    places = [problem["message"].partition(":")[0] for problem in result["problems"]]
    assert places == ["parameter 1", "parameter 2", "parameter 3"]
    assert importer.read("h")["parameters"] == [{"name": "a", "metadata": {"type": "Widget"}}]
    assert importer.read("h")["metadata"] == {"parameters": parameters[1:]}


BROKEN_FLOWS = [
    flow("plan", "plam", "k", "true"),
    flow("gone", "plan", "k", "true"),
    flow("plan", "plan", "a b", "true"),
]


def import_links_to_nothing(importer):
    return importer.run(
        directives=[directive("plan", parent_directive="gone")],
        flows=[*BROKEN_FLOWS, flow("*", "gone")],
        helpers=[helper("h", link("gone", description="Why."))],
        code=1,
    )


def test_links_to_nothing_are_reported(importer):
    result = import_links_to_nothing(importer)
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


def test_links_to_nothing_are_kept_in_metadata(importer):
    import_links_to_nothing(importer)
    assert importer.read("plan")["metadata"] == {
        "parent_directive": "gone",
        "unconverted_flows": BROKEN_FLOWS,
    }
    assert importer.read("h")["metadata"] == {
        "used_by_directives": [link("gone", description="Why.")]
    }


def test_a_parent_cycle_is_cut_in_one_place(importer):
    directives = [directive("a", parent_directive="b"), directive("b", parent_directive="a")]
    problem = get_only_problem(importer.run(directives=directives, code=1))
    assert "its own ancestor" in problem["message"]
    assert importer.read("a")["metadata"] == {"parent_directive": "b"}
    assert importer.read("b")["parent"] == "a"


def test_a_directive_that_is_too_large_takes_the_links_to_it_along(importer):
    directives = [directive("a", parent_directive="huge"), directive("huge", note="x" * 2**21)]
    result = importer.run(directives=directives, code=1)
    assert "larger than 2 MiB" in result["problems"][0]["message"]
    assert "`huge` could not be converted" in result["problems"][1]["message"]
    assert result["written"] == [".syncd.yaml", "directives/a.yaml"]


def test_unreadable_markdown_does_not_hold_up_its_directive(importer):
    importer.save("a.md", "café".encode("cp1252"))
    result = importer.run(directives=[directive("a", md_file_path="a.md")], code=1)
    assert "a.md: byte 0xE9" in get_only_problem(result)["message"]
    assert result["counts"]["directives"] == 1


@pytest.fixture
def other_json(importer):
    return importer.save("package.json", {"name": "x", "description": "y"})


def has_config(importer):
    return (importer.repo.path / ".syncd.yaml").exists()


def test_other_json_is_a_problem_when_it_is_named(importer, other_json):
    assert "holds no AIFP" in get_only_problem(importer.run(other_json, code=1))["message"]
    assert not has_config(importer)


def test_a_folder_of_other_json_has_nothing_to_import(importer, other_json):
    assert importer.run(code=1)["error"]["code"] == "nothing-to-import"
    assert not has_config(importer)


def test_an_absent_source_is_wrong_usage(importer):
    assert importer.run("absent", code=2)["error"]["code"] == "no-source"
    assert not has_config(importer)


def test_other_json_beside_records_is_passed_over(importer, other_json):
    importer.save("a.json", [directive("a")])
    ran = importer.repo.run("import", "aifp", importer.folder)
    assert ran.code == 0
    assert other_json.name in ran.out


def test_a_problem_is_printed_like_a_diagnostic(importer):
    file = importer.save("a.json", [directive("a"), {"name": "b"}])
    ran = importer.repo.run("import", "aifp", file)
    assert ran.code == 1
    assert ran.err.splitlines() == [
        f"{file}: error: directive 2 (b): not imported: it has no `description`",
        "   = help: add `description`",
    ]
    assert ran.out.startswith("Imported 1 directive.\n")


NAMES = st.sampled_from(["a", "b", "c", "A", "*", "user", "../x"])
SCALARS = st.one_of(
    NAMES, st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=5), st.just("[1]")
)
KEYS = st.sampled_from(["name", "issue", "x"])
ANYTHING = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=4
)


def records(required, optional, **strategies):
    """Lists of records. `required` and `optional` are keys with spaces between them."""
    record = st.fixed_dictionaries(
        dict.fromkeys(required.split(), NAMES),
        optional=dict.fromkeys(optional.split(), NAMES | ANYTHING) | strategies,
    )
    return st.lists(record, max_size=4)


DIRECTIVES = records(
    "name description",
    "type level parent_directive category workflow roadblocks_json keywords md_file_path "
    "unconverted_flows",
)
FLOWS = records(
    "from_directive to_directive",
    "condition_key condition_value priority flow_type description metadata",
)
PARAMETERS = records("name", "type required default")
LINKS = records("directive_name", "sequence_order is_required parameters_mapping")
HELPERS = records(
    "name purpose",
    "target_database return_type",
    parameters=PARAMETERS | ANYTHING,
    used_by_directives=LINKS | ANYTHING,
)


@settings(max_examples=60)
@given(DIRECTIVES, FLOWS, HELPERS)
def test_any_records_give_the_same_valid_files_each_time(
    tmp_path_factory, directives, flows, helpers
):
    repo = Repo.create(tmp_path_factory.mktemp("any") / "repo")
    sections = {"directives": [directive("z"), *directives], "flows": flows, "helpers": helpers}
    repo.write({"all.json": sections})
    first = json.loads(repo.run("--json", "import", "aifp", "all.json").out)
    second = json.loads(repo.run("--json", "import", "aifp", "all.json").out)
    assert repo.diagnostics() == []
    assert second["written"] == second["kept"] == []
    assert [".syncd.yaml", *second["unchanged"]] == first["written"]
