"""The import of AIMFP's whole library. It is slow, so each test checks all it can of one."""

import json
from functools import cache

import pytest

from tests.repos import eventually, public_data

ROW_COUNTS = {
    "directives": 131,
    "helper_functions": 270,
    "directive_helpers": 283,
    "directives_interactions": 113,
    "directives where available_when is not null": 51,
    "diagnostics": 0,
}


@pytest.fixture
def source():
    return public_data("aimfp-1.43.0") / "dev"


def read_records(source, section):
    records = []
    for file in sorted(source.rglob("*.json")):
        value = json.loads(file.read_bytes())
        sections = {"directives": value} if isinstance(value, list) else value
        records += sections.get(section, [])
    return records


def collect_texts(value):
    """Return every text in a JSON value, but for the empty one and the keys."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {text for item in value for text in collect_texts(item)}
    return {value} if isinstance(value, str) and value else set()


def commit_under_the_daemon(repo):
    repo.syncd("daemon", "start")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Import AIMFP")
    head = repo.git("rev-parse", "HEAD")
    eventually(lambda: head in repo.syncd("daemon", "status")["worktrees"].values())


def assert_keywords_find_their_directives(repo, directives):
    for directive in directives:
        for keyword in directive.get("intent_keywords_json") or directive["intent_keywords"]:
            names = [match["name"] for match in repo.syncd("find", "--", keyword)]
            assert directive["name"] in names, keyword


def test_aimfp_is_served_by_the_daemon(bare_repo, source):
    repo = bare_repo
    repo.syncd("hooks", "install")
    counts = repo.syncd("import", "aifp", source)["counts"]
    assert counts == {"directives": 131, "flows": 164, "helpers": 270, "helper_links": 283}
    commit_under_the_daemon(repo)
    requests_before = repo.syncd("daemon", "status")["requests"]

    row_counts = {rows: repo.column(f"select count(*) from {rows}")[0] for rows in ROW_COUNTS}
    assert row_counts == ROW_COUNTS

    repo.syncd("state", "set", "is_new_session=true")
    first = repo.syncd("next", "--from", "aimfp_run")["options"][0]
    assert first["directive"] == "aimfp_status"
    assert first["holds"] is True

    directives = read_records(source, "directives")
    assert len(directives) == 131
    assert_keywords_find_their_directives(repo, directives)
    assert repo.syncd("daemon", "status")["requests"] > requests_before + 131


def test_importing_aimfp_again_changes_nothing(bare_repo, source):
    bare_repo.syncd("import", "aifp", source)
    bare_repo.commit()
    again = bare_repo.syncd("import", "aifp", source)
    assert len(again["unchanged"]) == 401
    assert again["kept"] == []
    assert bare_repo.git("status", "--porcelain") == ""


def test_no_text_of_any_aimfp_record_is_lost(bare_repo, source):
    bare_repo.syncd("import", "aifp", source)
    bare_repo.commit()

    @cache
    def show_texts(kind, name):
        return collect_texts(bare_repo.syncd("show", f"{kind}:{name}")["definition"])

    def find_lost(kind, name, record, *translated_keys):
        copied = {key: record[key] for key in record.keys() - translated_keys}
        return collect_texts(copied) - show_texts(kind, name)

    for directive in read_records(source, "directives"):
        assert find_lost("directive", directive["name"], directive, "name") == set()
    for flow in read_records(source, "flows"):
        holder = flow["to_directive" if flow["from_directive"] == "*" else "from_directive"]
        lost = find_lost("directive", holder, flow, "condition_key", "condition_value")
        assert lost <= {"*", holder}
        if flow["condition_key"]:
            assert any(flow["condition_key"] in text for text in show_texts("directive", holder))
    for helper in read_records(source, "helpers"):
        lost = find_lost("helper", helper["name"], helper, "name", "used_by_directives")
        assert lost <= {"str", "float"}
        for link in helper["used_by_directives"]:
            lost = find_lost("directive", link["directive_name"], link, "directive_name")
            assert lost <= {"execution"}
