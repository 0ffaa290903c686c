import json

import pytest

from tests.repos import eventually, public_data


@pytest.fixture
def source():
    return public_data("aimfp-1.43.0") / "dev"


def records(source, section):
    for file in sorted(source.rglob("*.json")):
        value = json.loads(file.read_bytes())
        yield from ({"directives": value} if isinstance(value, list) else value).get(section, [])


def leaves(value):
    if isinstance(value, dict | list):
        return {
            leaf
            for child in (value.values() if isinstance(value, dict) else value)
            for leaf in leaves(child)
        }
    return {value} if isinstance(value, str) and value else set()


def test_aimfp_is_imported_committed_and_served(bare_repo, source):
    repo = bare_repo
    repo.syncd("hooks", "install")
    result = repo.syncd("import", "aifp", source)
    assert result["counts"] == {
        "directives": 131,
        "flows": 164,
        "helpers": 270,
        "helper_links": 283,
    }

    repo.syncd("daemon", "start")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Import AIMFP")
    head = repo.git("rev-parse", "HEAD")
    eventually(lambda: head in repo.syncd("daemon", "status")["worktrees"].values())
    requests = repo.syncd("daemon", "status")["requests"]

    def count(rows):
        return repo.column(f"select count(*) from {rows}")[0]

    assert (count("directives"), count("helper_functions"), count("directive_helpers")) == (
        131,
        270,
        283,
    )
    assert (
        count("directives_interactions"),
        count("directives where available_when is not null"),
    ) == (113, 51)
    assert count("diagnostics") == 0

    repo.syncd("state", "set", "is_new_session=true")
    first = repo.syncd("next", "--from", "aimfp_run")["options"][0]
    assert (first["directive"], first["holds"]) == ("aimfp_status", True)

    directives = list(records(source, "directives"))
    assert len(directives) == 131
    for directive in directives:
        for keyword in directive.get("intent_keywords_json") or directive["intent_keywords"]:
            assert directive["name"] in [
                match["name"] for match in repo.syncd("find", "--", keyword)
            ], keyword
    assert repo.syncd("daemon", "status")["requests"] > requests + 131

    again = repo.syncd("import", "aifp", source)
    assert (len(again["unchanged"]), again["kept"], repo.git("status", "--porcelain")) == (
        401,
        [],
        "",
    )


def test_no_text_of_any_aimfp_record_is_lost(bare_repo, source):
    bare_repo.syncd("import", "aifp", source)
    bare_repo.commit()
    shown = {}

    def missing(kind, name, record, *translated):
        if (kind, name) not in shown:
            shown[kind, name] = leaves(bare_repo.syncd("show", f"{kind}:{name}")["definition"])
        return leaves({key: record[key] for key in record.keys() - translated}) - shown[kind, name]

    for directive in records(source, "directives"):
        assert missing("directive", directive["name"], directive, "name") == set()
    for flow in records(source, "flows"):
        holder = flow["to_directive" if flow["from_directive"] == "*" else "from_directive"]
        ends = {"*", holder}
        assert missing("directive", holder, flow, "condition_key", "condition_value") <= ends
        assert not flow["condition_key"] or any(
            flow["condition_key"] in leaf for leaf in shown["directive", holder]
        )
    for helper in records(source, "helpers"):
        assert missing("helper", helper["name"], helper, "name", "used_by_directives") <= {
            "str",
            "float",
        }
        for link in helper["used_by_directives"]:
            assert missing("directive", link["directive_name"], link, "directive_name") <= {
                "execution"
            }
