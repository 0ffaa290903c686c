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
            FILE: """
                steps:
                  - directive: a
                    branches: [{when: typo, next: end}, {when: typo, next: end}]
            """,
        }
    )
    return repo


def check(repo, output_format, code=1):
    ran = repo.run("check", "--format", output_format)
    assert ran.code == code
    return ran.out


def first_github_error(repo):
    """Return the properties and the message of the first workflow command, unescaped."""
    command = check(repo, "github").splitlines()[0]
    properties, message = command.removeprefix("::error ").split("::", 1)
    pairs = [pair.split("=") for pair in properties.split(",")]
    return {name: unquote(value) for name, value in pairs}, unquote(message)


def gitlab_fingerprints(repo):
    return {issue["fingerprint"] for issue in json.loads(check(repo, "gitlab"))}


def sarif_run(repo):
    (run,) = json.loads(check(repo, "sarif"))["runs"]
    return run


def test_github_gets_one_command_for_each_finding(broken):
    commands = [line.split()[0] for line in check(broken, "github").splitlines()]
    assert commands == ["::error", "::warning", "::warning"]


def test_github_gets_the_place_of_a_finding(broken):
    properties, _ = first_github_error(broken)
    assert properties == {
        "file": FILE,
        "line": "2",
        "endLine": "2",
        "col": "5",
        "endColumn": "16",
        "title": "syncd unmet-requirement",
    }


def test_github_gets_the_whole_message_escaped(broken):
    _, message = first_github_error(broken)
    assert NASTY.replace("\n", "\\n") in message
    assert "\ntrace: the walk starts at a\nhelp: " in message


def test_gitlab_gets_an_issue_for_each_finding(broken):
    issues = json.loads(check(broken, "gitlab"))
    assert [
        (issue["check_name"], issue["severity"], issue["location"]) for issue in issues[:2]
    ] == [
        ("unmet-requirement", "major", {"path": FILE, "lines": {"begin": 2}}),
        ("unknown-key", "minor", {"path": FILE, "lines": {"begin": 3}}),
    ]


def test_gitlab_fingerprints_are_unique(broken):
    assert len(gitlab_fingerprints(broken)) == 3


def test_gitlab_fingerprints_survive_a_move(broken):
    before = gitlab_fingerprints(broken)
    broken.write({FILE: "# A new first line\n" + (broken.path / FILE).read_text()})
    assert gitlab_fingerprints(broken) == before


def test_each_sarif_result_points_to_its_rule(broken):
    run = sarif_run(broken)
    rules = run["tool"]["driver"]["rules"]
    ids = [rules[result["ruleIndex"]]["id"] for result in run["results"]]
    assert ids == ["unmet-requirement", "unknown-key", "unknown-key"]


def test_a_sarif_result_has_a_region(broken):
    result = sarif_run(broken)["results"][0]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "paths/a%2C%20b%3A%20100%25/p.yaml", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 17},
    }


def test_a_sarif_message_has_no_placeholder_or_link(broken):
    result = sarif_run(broken)["results"][0]
    assert r"{{0}} \[x\](y)" in result["message"]["text"]


def test_text_in_a_ci_log_cannot_start_a_line_of_its_own(broken):
    lines = check(broken, "text").splitlines()
    assert not [line for line in lines if line.lstrip().startswith("::")]


def test_a_clean_check_is_still_a_valid_report(repo):
    assert check(repo, "github", code=0) == ""
    assert json.loads(check(repo, "gitlab", code=0)) == []
    assert json.loads(check(repo, "sarif", code=0))["runs"][0]["results"] == []
    assert json.loads(check(repo, "json", code=0)) == repo.syncd("check")
