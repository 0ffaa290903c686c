"""What the first release wrote, every later one reads whole.

When this fails, mend the code and leave the data.
"""

import json

import pytest

from tests.frozen import answers
from tests.frozen.thawing import FROZEN, files_in, records_in, thaw

ROWS, REPLIES = (
    json.loads((FROZEN / f"expected/{name}.json").read_bytes()) for name in ("rows", "replies")
)
RECORDS = records_in(FROZEN / "records")


@pytest.fixture
def frozen(tmp_path):
    return thaw(tmp_path / "site")


def test_it_has_every_kind_of_definition_record_and_snapshot():
    walks = {"start", "refresh", "done", "state", "stop", "submit", "resolve"}
    others = {"iteration", "attempt", "feedback", "chain", "contract", "evaluation"}
    assert {record["type"] for record in RECORDS} >= walks | others
    snapshots = files_in(FROZEN / "records/blobs").values()
    assert {json.loads(file.read_bytes())["type"] for file in snapshots} >= {
        "path",
        "chain",
        "suite",
    }
    assert all(
        REPLIES["check"]["checked"][kind] for kind in ("directive", "helper", "path", "suite")
    )
    assert [table for table, rows in ROWS.items() if not rows] == ["diagnostics"]


def test_it_checks_clean_and_no_record_is_skipped(frozen):
    assert frozen.diagnostics() == frozen.syncd("sql", "select * from diagnostics") == []
    assert set(frozen.column("select id from records")) >= {
        record["id"] for record in records_in(FROZEN / "records/records")
    }
    assert frozen.run("status").err == ""


def test_every_table_has_its_rows(frozen):
    for table, expected in ROWS.items():
        if expected:
            rows = answers.rows(frozen, table, expected[0])
            assert answers.drop_new_fields(rows, expected) == expected, table


def test_every_question_has_its_reply(frozen):
    for question, expected in REPLIES.items():
        reply = answers.reply(frozen, question)
        assert answers.drop_new_fields(reply, expected) == expected, question


def test_no_result_is_stale(frozen):
    suites = frozen.syncd("eval", "--dry-run")["suites"]
    assert {suite["suite"] for suite in suites} == {"greet", "pages", "replies", "walks"}
    for suite in suites:
        assert suite["stale"] == [], suite["suite"]
        assert suite["carried_over"] == 1, suite["suite"]


def test_a_stored_transcript_is_graded_again_without_running_its_subject(frozen):
    outputs = (
        "select distinct json_extract(body, '$.output') from records "
        "where type = 'attempt' order by 1"
    )
    before = frozen.column(outputs)
    suite = (frozen.path / "evals/pages.yaml").read_text("utf-8")
    frozen.commit({"evals/pages.yaml": suite.replace("contains: opening hours", "contains: café")})
    frozen.syncd("trust", "--yes")
    frozen.syncd("eval", "pages")
    pass_rates = "select pass_rate from iterations where suite = 'pages' order by iteration_id"
    assert frozen.column(pass_rates)[-1] == 1
    assert frozen.column(outputs) == before


def test_an_evaluation_shows_what_it_judged(frozen):
    judged = [
        record for record in RECORDS if record["type"] == "evaluation" and record["step"] == "home"
    ]
    failed, passed = (
        json.dumps(frozen.syncd("show", f"evaluation:{record['id']}")) for record in judged
    )
    assert json.dumps("Hello, reader.\n") in failed
    assert json.dumps("# Home\nHello, reader.\n") in passed


def test_its_walk_goes_on_to_the_end_from_its_snapshot_alone(frozen):
    frozen.commit(
        {"paths/publish.yaml": None, "directives/proofread.yaml": None, "evals/walks.yaml": None}
    )

    def walk(*arguments):
        reply = frozen.syncd(*arguments, "--project", "open")
        return reply["status"], reply["step"]

    visit = REPLIES["next --project open"]["visit"]
    report = ("--set", "page.typos=0", "--visit", visit)
    assert walk("done", "proofread", *report) == ("active", "illustrate")
    assert walk("done", "illustrate") == ("waiting", "release")
    assert walk("state", "set", "page.approved=true") == ("active", "release")
    assert walk("done", "release") == ("waiting", "release")
    assert walk("resolve", "release", "--accept", "--reason", "Clear") == ("completed", None)


def test_its_chain_goes_on_to_the_end(frozen):
    assert frozen.syncd("claim", "build_site", "--agent", "second")["step"] == "contact"
    frozen.commit({"site/contact.md": "Write to shop@example.invalid\n"})
    assert frozen.syncd("done", "build_site/contact", "--agent", "second")["status"] == "completed"
    assert frozen.syncd("coverage", "build_site")["met"] == ["REQ-1", "REQ-2", "REQ-3"]


@pytest.mark.parametrize(
    ("actual", "holds"),
    [
        ([{"a": '{"b": 1, "new": 2}', "new": 3}], True),
        ([{"a": '{"b": 2}'}], False),
        ([{"a": "{}"}], False),
        ([{}], False),
        ([{"a": '{"b": 1}'}] * 2, False),
    ],
)
def test_an_answer_may_gain_fields_and_nothing_else(actual, holds):
    expected = [{"a": '{"b": 1}'}]
    assert (answers.drop_new_fields(actual, expected) == expected) is holds
