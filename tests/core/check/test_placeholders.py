"""What `check` says of placeholders."""

import json

import pytest

from tests.chains.building import chain, checked, criterion
from tests.gates.test_steps import gated_path
from tests.triggers.building import helper


def gate(check, **more):
    return gated_path(criterion("c", check), **more)


def suite(*assertions, subject=("cat",), **fields):
    case = {"id": "a", "prompt": "p", "assertions": list(assertions) or ["Good"], **fields}
    return {"evals/s.yaml": {"subject": {"command": list(subject)}, "cases": [case]}}


def cases_file(**fields):
    document = {"subject": {"command": ["cat"]}, "cases_file": "c.json"}
    return {"evals/s.yaml": document, "c.json": json.dumps([{"id": "a", "prompt": "p", **fields}])}


def directive_gate(check, **more):
    directive = {"description": "D", "acceptance_criteria": [criterion("c", check)], **more}
    return {"directives/d.yaml": directive, "paths/p.yaml": "steps: [d]\n"}


def list_findings(repo, files):
    repo.write(files)
    return [(found["code"], found["severity"]) for found in repo.diagnostics()]


@pytest.mark.parametrize(
    "files",
    [
        gate({"contains": "${flie}"}),
        gate({"not": {"command": ["echo", "${flie}"]}}),
        gate({"file_exists": "{{ file }}"}),
        gate({"not": {"contains": "${ file }"}}),
        gate({"not": {"contains": "${{ file }}"}}),
        gate({"not": {"contains": "${file:-x}"}}),
        gate({"not": {"contains": "${FILE}"}}),
        gate({"command": ["grep", "${FILE}", "list"]}),
        gate({"command": ["sh", "-c", "for f in *.py; do cat ${f}; done"]}),
        suite({"not": {"contains": "${ t }"}}, state={"t": "x"}),
        gate({"contains": "x"}, deliverables=["${file}"]),
        directive_gate({"regex": "${file}"}),
        chain(checked("a", {"file_exists": "${file}"})),
        suite(prompt="Translate {{text}}"),
        suite(prompt="Translate `${text}`", state={"text": "x"}),
        suite({"not": {"contains": "${secret}"}}),
        suite({"command": ["echo", "${absent}"]}),
        suite(subject=["echo", "${absent}"]),
        cases_file(
            metadata={"vars": {"s": "x"}},
            **{"assert": [{"type": "not-contains", "value": "{{s}}"}]},
        ),
        helper("h", "room", command=["echo", "{{room}}"]),
    ],
)
def test_a_placeholder_that_nothing_fills_gets_a_warning(repo, files):
    assert list_findings(repo, files) == [("unfilled-placeholder", "warning")]


@pytest.mark.parametrize(
    "files",
    [
        gate({"command": ["bash", "-eo", "pipefail", "-c", "echo ${file}"]}),
        gate({"not": {"command": ["env", "${file}"]}}),
        gate({"command": ["env", "T=${file}", "make", "test"]}),
        gate({"command": ["sh", "-c", "for file in *; do cat ${file}; done"]}),
        directive_gate({"command": ["sh", "-c", "echo ${BUG}"]}, reports_state={"BUG": "string"}),
        suite({"command": ["sh", "-c", "echo ${t}"]}, state={"t": "x"}),
        suite(subject=["node", "-p", "${t}"], state={"t": "x"}),
        helper("h", "room", command=["ssh", "host", "ring", "${room}"]),
    ],
)
def test_a_value_that_could_be_code_gets_a_warning(repo, files):
    assert list_findings(repo, files) == [("value-as-code", "warning")]


def test_the_warning_shows_the_safe_spelling(repo):
    repo.write(gate({"command": ["sh", "-c", "echo ${file}"]}))
    assert """[sh, -c, 'PROGRAM "$1"', sh, '${file}']""" in repo.diagnostics()[0]["hint"]


@pytest.mark.parametrize(
    "files",
    [
        gate({"contains": "${file} ${made} $${other}"}),
        gate({"command": ["sh", "-c", 'ls "${HOME}" "$1"', "sh", "${file}"]}),
        gate({"regex": r"\${2}"}),
        gate({"contains": "${{ github.sha }} ${PORT:-80} ${HOME} $${FILE}"}),
        gate({"command": ["env", "FILE=${file}", "sh", "-c", 'cat "${FILE}"']}),
        suite(prompt="Explain `{{ name }}`, ${HOME} and ${{ github.sha }}\n```js\n${x}\n```"),
        suite({"command": ["echo", "${t}"]}, state={"t": "x"}),
    ],
)
def test_what_is_filled_or_meant_gets_no_warning(repo, files):
    assert list_findings(repo, files) == []


def test_nothing_fills_a_key_in_a_models_command(repo):
    repo.write({".syncd.yaml": {"format": 1, "models": {"m": {"command": ["echo", "${key}"]}}}})
    assert [found["code"] for found in repo.diagnostics()] == ["unfilled-placeholder"]


@pytest.mark.parametrize(
    "command",
    [
        ["make", "test", "T=${file}"],
        ["sh", "-c", "make test T=${file}"],
        ["sh", "-c", 'make test T="$1"', "sh", "${file}"],
        ["ssh", "host", "ls", "${file}"],
    ],
)
def test_the_help_offers_no_shell_where_that_would_be_refused_too(repo, command):
    repo.write(gate({"command": command}))
    assert "[PROGRAM, '${file}']" in repo.diagnostics()[0]["hint"]


def test_the_help_says_which_values_stay_allowed(repo):
    repo.write(gate({"command": ["make", "T=${file}"]}))
    assert "one word of letters, digits and" in repo.diagnostics()[0]["hint"]
