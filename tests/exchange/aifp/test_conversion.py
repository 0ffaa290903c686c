import json
import textwrap

import pytest

from tests.exchange.aifp.samples import directive, flow, helper, link


def offered(repo, source, *state):
    repo.commit()
    repo.syncd("state", "set", *state)
    return [
        option["directive"]
        for option in repo.syncd("next", "--from", source)["options"]
        if option["holds"]
    ]


def test_a_directive_becomes_one_readable_file_with_its_flows_and_helpers(importing):
    ship = directive(
        "ship",
        type="project",
        level=1,
        parent_directive="plan",
        category={"name": "release", "description": "Getting work out."},
        workflow={"trunk": "tag"},
        roadblocks_json=[{"issue": "red tests", "resolution": "stop"}],
        intent_keywords_json=["ship", "no"],
        confidence_threshold=0.7,
        owner=None,
        cost="low",
    )
    result = importing.run(
        directives=[directive("plan"), ship],
        flows=[
            flow("ship", "plan", "has_more", "true", flow_type="conditional", priority=80, id=4)
        ],
        helpers=[
            helper(
                "push",
                link("ship", sequence_order=2, is_required=False, note="slow"),
                target_database="core",
            ),
            helper("tag", link("ship", sequence_order=1, is_required=True, parameters_mapping={})),
        ],
    )
    assert result == {
        "counts": {"directives": 2, "flows": 1, "helpers": 2, "helper_links": 2},
        "written": [
            ".syncd.yaml",
            "directives/helpers/core/push.yaml",
            "directives/helpers/tag.yaml",
            "directives/plan.yaml",
            "directives/project/ship.yaml",
        ],
        "unchanged": [],
        "kept": [],
        "problems": [],
    }
    assert (importing.repo.path / "directives/project/ship.yaml").read_text() == textwrap.dedent("""\
        description: Do it.
        category: release
        parent: plan
        level: 1
        keywords: [ship, 'no']
        confidence_threshold: 0.7

        workflow:
          trunk: tag

        roadblocks:
          - issue: red tests
            resolution: stop

        interactions:
          - directive: plan
            relation: conditional
            when: has_more
            priority: 80
            metadata:
              id: 4

        helpers:
          - tag
          - name: push
            is_required: false
            metadata:
              note: slow

        metadata:
          type: project
          category:
            description: Getting work out.
          cost: low
        """)


@pytest.mark.parametrize(
    ("key", "value", "when"),
    [
        ("ready", "true", "ready"),
        ("ready", "True", "ready"),
        ("ready", True, "ready"),
        ("ready", None, "ready"),
        ("ready", "false", "ready == false"),
        ("status", "it's on", "status == 'it\\'s on'"),
        ("count", "3", "count == 3"),
        ("version", "1.10", "version == '1.10'"),
        ("in", "true", {"in": True}),
        ("true", "true", {"true": True}),
        (None, None, None),
    ],
)
def test_a_flows_key_and_value_become_a_condition(importing, key, value, when):
    importing.run(directives=[directive("a")], flows=[flow("a", "a", key, value)])
    assert importing.read("a")["interactions"][0].get("when") == when


def test_several_flows_from_anywhere_to_one_directive_are_all_kept(importing):
    flows = [
        flow("*", "b", "lost", "true", priority=10, id=1),
        flow("*", "b", "mood", "low", priority=30, id=2),
    ]
    result = importing.run(directives=[directive("a"), directive("b")], flows=flows)
    assert result["counts"]["flows"] == 2
    assert importing.read("b") == {
        "description": "Do it.",
        "available_when": "lost or mood == 'low'",
        "priority": 30,
        "metadata": {
            "flows_from_anywhere": [
                {"when": "lost", "priority": 10, "id": 1},
                {"when": "mood == 'low'", "priority": 30, "id": 2},
            ]
        },
    }
    assert offered(importing.repo, "a", "lost=false") == []
    assert offered(importing.repo, "a", "mood=low") == ["b"]
    assert offered(importing.repo, "a", "mood=high", "lost=true") == ["b"]


def test_many_conditions_become_a_list_and_one_flow_without_any_means_always(importing):
    keys = [f"needs_guidance_{number}" for number in range(6)]
    flows = [flow("*", "a", key, "true") for key in keys] + [
        flow("*", "b", "lost", "true"),
        flow("*", "b"),
    ]
    importing.run(directives=[directive("a"), directive("b")], flows=flows)
    assert importing.read("a")["available_when"] == {"any": keys}
    assert importing.read("b")["available_when"] is True


def test_parameters_get_syncds_types_and_keep_empty_defaults(importing):
    parameters = [
        {"name": "a", "type": "str", "required": True, "default": None},
        {"name": "b", "type": "float", "required": False, "default": 0},
        {"name": "c", "type": "Optional[list[str]]", "required": False, "default": None},
        {"name": "d", "type": "Dict", "default": {}, "example": "x"},
        {"name": "e", "type": "int | None", "required": True, "default": 1},
    ]
    importing.run(helpers=[helper("h", parameters=parameters)])
    assert importing.read("h")["parameters"] == [
        {"name": "a", "type": "string"},
        {"name": "b", "type": "number", "default": 0},
        {
            "name": "c",
            "type": "array",
            "required": False,
            "metadata": {"type": "Optional[list[str]]"},
        },
        {"name": "d", "type": "object", "default": {}, "metadata": {"example": "x"}},
        {
            "name": "e",
            "type": "integer",
            "required": True,
            "default": 1,
            "metadata": {"type": "int | None"},
        },
    ]


def test_rows_exported_from_a_database_are_read_as_their_values(importing):
    row = directive(
        "a",
        level="2",
        workflow='{"trunk": "go"}',
        intent_keywords_json='["x"]',
        intent_keywords=["y"],
    )
    importing.run(directives=[row], helpers=[helper("h", link("a", is_required=0))])
    assert importing.read("a") == {
        "description": "Do it.",
        "level": 2,
        "keywords": ["x", "y"],
        "workflow": {"trunk": "go"},
        "helpers": [{"name": "h", "is_required": False}],
    }


def test_a_roadblocks_other_fields_are_kept(importing):
    roadblock = {"issue": "a", "resolution": "b", "severity": "high"}
    importing.run(directives=[directive("a", roadblocks_json=[roadblock])])
    assert importing.read("a")["roadblocks"] == [{"issue": "a", "resolution": "b"}]
    assert importing.read("a")["metadata"] == {"roadblocks_json": [roadblock]}


def test_case_and_spaces_in_a_name_are_mended_and_links_follow(importing):
    importing.run(directives=[directive("Ship It")], flows=[flow("Ship It", "ship_it")])
    assert importing.read("ship_it")["interactions"] == [{"directive": "ship_it"}]
    assert importing.read("ship_it")["metadata"] == {"name": "Ship It"}


@pytest.mark.parametrize("folder", ["json/docs", "docs", "package/reference/docs"])
def test_markdown_anywhere_in_the_source_becomes_the_instructions(importing, folder):
    importing.save(f"{folder}/a.md", "# Café\r\n\r\nDo this.\r\n".encode("utf-16"))
    importing.save(
        "json/a.json",
        [directive("a", md_file_path="docs/a.md"), directive("b", md_file_path="docs/b.md")],
    )
    importing.run()
    assert importing.read("a")["instructions"] == "# Café\n\nDo this.\n"
    assert "instructions" not in importing.read("b")


def test_markdown_outside_the_source_is_not_copied_in(importing, tmp_path):
    (tmp_path / "private.md").write_text("Private.")
    (importing.folder / "linked.md").symlink_to(tmp_path / "private.md")
    names = ["../private.md", str(tmp_path / "private.md"), "linked.md", "private.md"]
    importing.run(
        directives=[directive(f"d{at}", md_file_path=name) for at, name in enumerate(names)]
    )
    assert [importing.read(f"d{at}").get("instructions") for at in range(4)] == [None] * 4


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_files_are_read_however_they_were_saved(importing, encoding):
    text = json.dumps([directive("a", description="Café 😀")], indent=2, ensure_ascii=False)
    importing.save("A.JSON", text.replace("\n", "\r\n").encode(encoding))
    importing.run()
    assert importing.read("a") == {"description": "Café 😀"}


def test_bare_lists_and_single_records_are_recognised(importing):
    importing.save("1.json", directive("a", workflow={"trunk": "go"}))
    importing.save("2.json", [flow("a", "a")])
    importing.save("deep/3.json", [helper("h", link("a"))])
    importing.save("deep/copy.json", [helper("h", link("a"))])
    assert importing.run()["counts"] == {
        "directives": 1,
        "flows": 1,
        "helpers": 1,
        "helper_links": 1,
    }


def test_sources_are_relative_to_the_folder_that_the_command_runs_in(importing):
    importing.repo.write(
        {"sub/a.json": {"directives": [directive("a")]}, "sub/b.json": {"helpers": [helper("h")]}}
    )
    assert (
        importing.repo.syncd("-C", "sub", "import", "aifp", "a.json")["counts"]["directives"] == 1
    )
    process = importing.repo.spawn("import", "aifp", "sub/b.json")
    assert process.communicate()[0].startswith("Imported 1 helper.\n")
