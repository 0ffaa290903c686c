import os

import pytest


@pytest.fixture
def library(repo):
    repo.commit(
        {
            "directives/deploy.yaml": "description: Ship it\nkeywords: [go live, C++]\ninstructions: Run the tests\n",
            "directives/review.yaml": "description: Read before we go live, and live with it\nhelpers: [deploy]\n",
            "directives/translate.yaml": "description: 请翻译文档\n",
            "directives/helpers/deploy.yaml": """
                description: Calls the platform
                parameters: [{name: app}, {name: replicas, type: integer, default: 2}]
                return_type: boolean
            """,
            "paths/release.yaml": "description: Out the door\nsteps: [review, deploy]\n",
        },
        "Add the library",
    )
    return repo


def names(rows):
    return [row["name"] for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("go live", ["deploy", "review"]),
        ("testing", ["deploy"]),
        ("c++", ["deploy"]),
        ("door unicorn", ["release"]),
        ("platf", ["deploy"]),
        ("翻译", ["translate"]),
        ('"NEAR( * OR -x:', []),
    ],
)
def test_find(library, text, expected):
    assert names(library.syncd("find", text)) == expected


def test_a_name_that_two_kinds_share_needs_its_kind(library):
    assert library.refused("show", "deploy")["hint"] == "write directive:deploy or helper:deploy"
    assert library.syncd("show", "helper:deploy")["used_by"] == ["directive:review"]
    assert library.refused("show", "reveiw")["hint"] == "did you mean `review`?"
    assert library.refused("list", "pahts", code=2)["hint"] == "did you mean `path`?"


def test_log_follows_a_definition_through_a_move(library):
    (library.path / "paths/ops").mkdir()
    library.git("mv", "paths/release.yaml", "paths/ops/")
    library.commit(message="Move it")
    library.commit({"README.md": "Unrelated"})
    assert [event["summary"] for event in library.syncd("log", "release")] == [
        "Move it",
        "Add the library",
    ]


def test_log_still_knows_a_definition_that_was_deleted(library):
    library.commit({"paths/release.yaml": None}, "Drop it")
    assert [event["summary"] for event in library.syncd("log", "release")] == [
        "Drop it",
        "Add the library",
    ]


def test_log_of_a_project_tells_its_records(library):
    library.syncd("start", "--project", "v2")
    library.syncd("done", "review", "--project", "v2")
    assert [event["summary"] for event in library.syncd("log", "v2")] == [
        "review succeeded -> deploy",
        "start release -> review",
    ]
    assert names(library.syncd("list", "projects")) == ["v2"]
    assert [walk["step"] for walk in library.syncd("list", "walks")] == ["deploy"]


def test_a_helper_has_a_signature_and_the_times_of_its_commits(library):
    for day in ("01", "02"):
        library.write({"directives/helpers/other.yaml": f"description: Day {day}\n"})
        library.git("add", "-A")
        library.git(
            "commit", "-qm", day, env={**os.environ, "GIT_COMMITTER_DATE": f"2030-01-{day}T00:00Z"}
        )
    assert library.column(
        "select function_signature from helper_functions where name = 'deploy'"
    ) == ["deploy(app: string, replicas: integer = 2) -> boolean"]
    assert library.syncd(
        "sql", "select created_at, updated_at from helper_functions where name = 'other'"
    ) == [{"created_at": "2030-01-01T00:00:00Z", "updated_at": "2030-01-02T00:00:00Z"}]


def test_one_query_joins_definitions_with_records(library):
    library.syncd("start")
    library.syncd("done", "review")
    query = "select status from walk_steps join directives d on d.id = directive_name order by step_order"
    assert [row["status"] for row in library.syncd("sql", query)] == ["completed", "active"]


def test_options_from_a_directive_put_those_that_hold_first(repo):
    repo.commit(
        {
            "directives/here.yaml": """
                description: Here
                available_when: true
                interactions:
                  - {directive: low, priority: 1}
                  - {directive: unknown, when: later, priority: 99}
                  - {directive: refuted, when: ready == false and later, priority: 99}
                  - {directive: high, when: ready, priority: 80}
            """,
            "directives/anywhere.yaml": "description: Anywhere\navailable_when: true\npriority: 40\n",
            **{
                f"directives/{name}.yaml": "description: D\n"
                for name in ("low", "unknown", "refuted", "high")
            },
        }
    )
    repo.syncd("state", "set", "ready=true")
    options = repo.syncd("next", "--from", "here")["options"]
    assert [(option["directive"], option.get("needs")) for option in options] == [
        ("high", None),
        ("anywhere", None),
        ("low", None),
        ("unknown", ["later"]),
    ]
