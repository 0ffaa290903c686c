import json
import textwrap

import pytest

from tests.exchange.aifp.samples import directive, flow, helper, link


def list_offers(repo, source, *state):
    """Return the directives that can follow `source` once the state is set."""
    repo.commit()
    repo.syncd("state", "set", *state)
    options = repo.syncd("next", "--from", source)["options"]
    return [option["directive"] for option in options if option["holds"]]


def test_a_directive_becomes_one_readable_file_with_its_links(importer):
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
    result = importer.run(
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
        "unread": [],
        "copies": [],
    }
    ship_file = importer.repo.path / "directives/project/ship.yaml"
    assert ship_file.read_text() == textwrap.dedent("""\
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
def test_a_flows_key_and_value_become_a_condition(importer, key, value, when):
    importer.run(directives=[directive("a")], flows=[flow("a", "a", key, value)])
    assert importer.read("a")["interactions"][0].get("when") == when


def import_two_flows_from_anywhere(importer):
    flows = [
        flow("*", "b", "lost", "true", priority=10, id=1),
        flow("*", "b", "mood", "low", priority=30, id=2),
    ]
    return importer.run(directives=[directive("a"), directive("b")], flows=flows)


def test_several_flows_from_anywhere_to_one_directive_are_all_kept(importer):
    assert import_two_flows_from_anywhere(importer)["counts"]["flows"] == 2
    assert importer.read("b") == {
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


def test_any_flow_from_anywhere_offers_its_target(importer):
    import_two_flows_from_anywhere(importer)
    assert list_offers(importer.repo, "a", "lost=false") == []
    assert list_offers(importer.repo, "a", "mood=low") == ["b"]
    assert list_offers(importer.repo, "a", "mood=high", "lost=true") == ["b"]


def test_many_conditions_become_a_list(importer):
    keys = [f"needs_guidance_{number}" for number in range(6)]
    importer.run(directives=[directive("a")], flows=[flow("*", "a", key, "true") for key in keys])
    assert importer.read("a")["available_when"] == {"any": keys}


def test_one_flow_without_a_condition_means_always(importer):
    importer.run(
        directives=[directive("b")], flows=[flow("*", "b", "lost", "true"), flow("*", "b")]
    )
    assert importer.read("b")["available_when"] is True


def test_parameters_take_syncds_form(importer):
    parameters = [
        {"name": "a", "type": "str", "required": True, "default": None},
        {"name": "b", "type": "float", "required": False, "default": 0},
        {"name": "c", "type": "Optional[list[str]]", "required": False, "default": None},
        {"name": "d", "type": "Dict", "default": {}, "example": "x"},
        {"name": "e", "type": "int | None", "required": True, "default": 1},
    ]
    importer.run(helpers=[helper("h", parameters=parameters)])
    assert importer.read("h")["parameters"] == [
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


def test_rows_exported_from_a_database_are_read_as_their_values(importer):
    row = directive(
        "a",
        level="2",
        workflow='{"trunk": "go"}',
        intent_keywords_json='["x"]',
        intent_keywords=["y"],
    )
    importer.run(directives=[row], helpers=[helper("h", link("a", is_required=0))])
    assert importer.read("a") == {
        "description": "Do it.",
        "level": 2,
        "keywords": ["x", "y"],
        "workflow": {"trunk": "go"},
        "helpers": [{"name": "h", "is_required": False}],
    }


def test_a_roadblocks_other_fields_are_kept(importer):
    roadblock = {"issue": "a", "resolution": "b", "severity": "high"}
    importer.run(directives=[directive("a", roadblocks_json=[roadblock])])
    assert importer.read("a")["roadblocks"] == [{"issue": "a", "resolution": "b"}]
    assert importer.read("a")["metadata"] == {"roadblocks_json": [roadblock]}


def test_links_follow_a_name_that_is_mended(importer):
    importer.run(directives=[directive("Ship It")], flows=[flow("Ship It", "ship_it")])
    assert importer.read("ship_it")["interactions"] == [{"directive": "ship_it"}]
    assert importer.read("ship_it")["metadata"] == {"name": "Ship It"}


@pytest.mark.parametrize("folder", ["json/docs", "docs", "package/reference/docs"])
def test_markdown_anywhere_in_the_source_becomes_the_instructions(importer, folder):
    importer.save(f"{folder}/a.md", "# Café\r\n\r\nDo this.\r\n".encode("utf-16"))
    importer.save(
        "json/a.json",
        [directive("a", md_file_path="docs/a.md"), directive("b", md_file_path="docs/b.md")],
    )
    importer.run()
    assert importer.read("a")["instructions"] == "# Café\n\nDo this.\n"
    assert "instructions" not in importer.read("b")


@pytest.mark.parametrize("name", ["../private.md", "{top}/private.md", "linked.md", "private.md"])
def test_markdown_outside_the_source_is_not_copied_in(importer, tmp_path, name):
    (tmp_path / "private.md").write_text("Private.")
    (importer.folder / "linked.md").symlink_to(tmp_path / "private.md")
    importer.run(directives=[directive("a", md_file_path=name.format(top=tmp_path))])
    assert "instructions" not in importer.read("a")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_files_are_read_however_they_were_saved(importer, encoding):
    text = json.dumps([directive("a", description="Café 😀")], indent=2, ensure_ascii=False)
    importer.save("A.JSON", text.replace("\n", "\r\n").encode(encoding))
    importer.run()
    assert importer.read("a") == {"description": "Café 😀"}


def test_records_are_recognised_outside_their_sections(importer):
    importer.save("1.json", directive("a", workflow={"trunk": "go"}))
    importer.save("2.json", [flow("a", "a")])
    importer.save("deep/3.json", [helper("h", link("a"))])
    importer.save("deep/copy.json", [helper("h", link("a"))])
    assert importer.run()["counts"] == {
        "directives": 1,
        "flows": 1,
        "helpers": 1,
        "helper_links": 1,
    }


def test_sources_are_relative_to_the_folder_that_is_given(bare_repo):
    bare_repo.write({"sub/a.json": {"directives": [directive("a")]}})
    result = bare_repo.syncd("-C", "sub", "import", "aifp", "a.json")
    assert result["counts"]["directives"] == 1


def test_sources_are_relative_to_the_current_folder(bare_repo):
    bare_repo.write({"sub/b.json": {"helpers": [helper("h")]}})
    out, _ = bare_repo.spawn("import", "aifp", "sub/b.json").communicate()
    assert out.startswith("Imported 1 helper.\n")
