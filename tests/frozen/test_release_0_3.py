"""What release 0.3 wrote, every later one reads whole.

When this fails, mend the code and leave the data.
"""

import json

import pytest

from tests.frozen import answers
from tests.frozen.thawing import FROZEN_0_3, records_in, thaw

ROWS, REPLIES = (
    json.loads((FROZEN_0_3 / f"expected/{name}.json").read_bytes()) for name in ("rows", "replies")
)


@pytest.fixture
def frozen(tmp_path):
    return thaw(tmp_path / "site", FROZEN_0_3)


def test_no_record_is_skipped(frozen):
    stored = {record["id"] for record in records_in(FROZEN_0_3 / "records/records")}
    assert set(frozen.column("select id from records")) >= stored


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
    stale = {suite["suite"]: suite["stale"] for suite in suites}
    assert stale == {"capitals": [], "greetings": [], "shipping": [], "titles": []}


def test_its_walk_leaves_the_call_from_its_snapshot_alone(frozen):
    frozen.commit({"paths/ship.yaml": None, "evals/shipping.yaml": None})
    assert frozen.syncd("done", "write.polish", "--project", "open")["step"] == "proofread"


def test_its_walk_keeps_its_scope(frozen):
    frozen.write({"tools/worker.sh": "true\n"})
    assert frozen.refused("done", "write.polish", "--project", "open")["code"] == "out-of-scope"


def test_its_contract_is_walked_to_a_pass(frozen):
    frozen.syncd("trust", "--yes")
    frozen.syncd("claim", "build_site/home")
    frozen.commit({"site/page.md": "# Home\n"})
    frozen.syncd("done", "draft")
    frozen.syncd("done", "polish")
    assert frozen.syncd("done", "build_site/home")["contract"]["status"] == "passed"


def test_redacting_the_snapshot_of_a_calling_path_says_how_to_go_on(frozen):
    [snapshot] = frozen.column(
        "select distinct json_extract(body, '$.walk.snapshot') from records "
        "where type = 'start' and json_extract(body, '$.project') = 'open'"
    )
    assert "--refresh" in frozen.run("redact", snapshot).err
