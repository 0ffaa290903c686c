import json
from urllib.parse import unquote

import pytest

FILE = "paths/a, b: 100%/p.yaml"
NASTY = "50%0A\n::error::{0} [x](y)"


@pytest.fixture
def broken(repo):
    repo.write(
        {
            "directives/a.yaml": {"description": "A", "requires_state": {"k": NASTY}},
            FILE: "steps:\n  - directive: a\n    branches: [{when: typo, next: end}, {when: typo, next: end}]\n",
        }
    )
    return repo


def output(repo, form, code=1):
    ran = repo.run("check", "--format", form)
    assert ran.code == code
    return ran.out


def test_github_gets_one_escaped_command_for_each_finding(broken):
    first, *rest = output(broken, "github").splitlines()
    assert [line.split()[0] for line in rest] == ["::warning"] * 2
    properties, message = first.removeprefix("::error ").split("::", 1)
    assert {
        name: unquote(value) for name, value in (one.split("=") for one in properties.split(","))
    } == {
        "file": FILE,
        "line": "2",
        "endLine": "2",
        "col": "5",
        "endColumn": "16",
        "title": "syncd unmet-requirement",
    }
    assert NASTY.replace("\n", "\\n") in unquote(message)
    assert "\ntrace: the walk starts at a\nhelp: " in unquote(message)


def test_gitlab_gets_fingerprints_that_are_unique_and_survive_a_move(broken):
    report = json.loads(output(broken, "gitlab"))
    assert [(one["check_name"], one["severity"], one["location"]) for one in report[:2]] == [
        ("unmet-requirement", "major", {"path": FILE, "lines": {"begin": 2}}),
        ("unknown-key", "minor", {"path": FILE, "lines": {"begin": 3}}),
    ]
    fingerprints = {one["fingerprint"] for one in report}
    broken.write({FILE: "# A new first line\n" + (broken.path / FILE).read_text()})
    assert len(fingerprints) == 3
    assert {one["fingerprint"] for one in json.loads(output(broken, "gitlab"))} == fingerprints


def test_sarif_has_rules_regions_and_inert_messages(broken):
    (run,) = json.loads(output(broken, "sarif"))["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rules[one["ruleIndex"]]["id"] for one in run["results"]] == ["unmet-requirement"] + [
        "unknown-key"
    ] * 2
    first = run["results"][0]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "paths/a%2C%20b%3A%20100%25/p.yaml", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 17},
    }
    assert r"{{0}} \[x\](y)" in first["message"]["text"]


def test_text_in_a_ci_log_cannot_start_a_line_of_its_own(broken):
    assert not [
        line for line in output(broken, "text").splitlines() if line.lstrip().startswith("::")
    ]


def test_a_clean_check_is_still_a_valid_report(repo):
    assert (output(repo, "github", 0), json.loads(output(repo, "gitlab", 0))) == ("", [])
    assert json.loads(output(repo, "sarif", 0))["runs"][0]["results"] == []
    assert json.loads(output(repo, "json", 0)) == repo.syncd("check")
