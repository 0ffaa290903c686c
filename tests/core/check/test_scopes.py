"""What `check` says of `edits` and `require`."""

import json

import pytest

from syncd import Repository, toolkit
from syncd.core.definitions.config import read_config
from syncd.core.definitions.require import build_rules
from tests.shop import CONFIG

CHAIN = "contracts: [{id: a, directive: edit}]"


def list_findings(shop, *arguments):
    return [(found["code"], found["severity"]) for found in shop.diagnostics(*arguments)]


@pytest.mark.parametrize(
    "pattern", ["!", "[z-a]", "[a", "../up", ".", "./", "#a", " ", "!!", "a\\"]
)
def test_a_pattern_that_cannot_match_is_an_error_wherever_it_stands(shop, pattern):
    patterns = json.dumps(["*", pattern])
    files = {
        ".syncd.yaml": CONFIG.replace('["src/**"]', patterns),
        "directives/green.yaml": f"{{description: Mend., edits: {patterns}}}",
        "paths/other.yaml": f"steps: [{{directive: edit, edits: {patterns}}}]",
    }
    shop.write(files)
    errors = [found["file"] for found in shop.diagnostics() if found["code"] == "schema"]
    assert errors == list(files)


@pytest.mark.parametrize(
    ("edits", "finding"),
    [
        ("['!tests/']", ("likely-mistake", "warning")),
        ("[{except: red}]", ("likely-mistake", "warning")),
        ("[{like: edit}]", ("unknown-reference", "error")),
        ("['*', {except: edit}]", ("unknown-reference", "error")),
        ("[{like: absent}]", ("unknown-reference", "error")),
        ("[{like: [red]}]", ("schema", "error")),
        ("src/", ("schema", "error")),
    ],
)
def test_a_steps_scope_must_make_sense(shop, edits, finding):
    shop.write({"paths/other.yaml": f"steps: [{{directive: edit, edits: {edits}}}]"})
    assert list_findings(shop) == [finding]


def test_edits_has_no_effect_on_a_contract(shop):
    shop.write({"paths/other.yaml": CHAIN.replace("edit", "green")})
    assert list_findings(shop) == [("likely-mistake", "warning")]


def test_a_misspelt_path_in_a_rule_gets_a_suggestion(shop):
    shop.write({".syncd.yaml": CONFIG.replace("tweak", "tweek")})
    (found,) = shop.diagnostics()
    assert (found["line"], found["hint"]) == (5, "did you mean `tweak`?")


def test_a_required_path_cannot_be_removed(shop):
    shop.git("rm", "-q", "paths/fix.yaml")
    assert list_findings(shop, "--staged") == [("unknown-reference", "error")]


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        ({"paths/tweak.yaml": CHAIN}, ["unknown-reference"]),
        ({"paths/tweak.yaml": None}, ["unknown-reference"]),
        ({"paths/other.yaml": "steps: [green]"}, []),
        ({"run.sh": None}, ["out-of-scope", "out-of-scope"]),
    ],
)
def test_the_index_follows_a_small_commit(shop, change, codes):
    assert shop.column("select code from diagnostics") == []
    shop.commit(change)
    assert shop.column("select code from diagnostics") == codes


def test_rules_need_records_that_are_pushed(shop):
    shop.write({".syncd.yaml": CONFIG + "records: {push: none}\n"})
    assert list_findings(shop) == [("schema", "error")]


@pytest.mark.parametrize(
    "config",
    [
        CONFIG + "records: {push: none}\n",
        CONFIG + "  - {files: 1, paths: [fix]}\n",
        CONFIG + "    typo: 1\n",
        CONFIG.replace("max_lines: 6", "max_lines: many"),
        CONFIG.replace('"src/**"', '"src/**", "[z-a]"'),
        CONFIG.replace("[fix]", "[fix, {}]"),
    ],
)
def test_an_error_in_require_leaves_what_is_sound_in_force(config):
    settings, problems = read_config(config.encode())
    assert problems
    (rule,) = build_rules(settings)
    assert (rule.files.patterns, rule.paths) == (["src/**"], ("fix",))


def test_a_review_warns_of_a_rule_that_its_base_has_broken(shop):
    shop.change_main(lambda main: main.write({".syncd.yaml": CONFIG + "  - {paths: [fix]}\n"}))
    assert ".syncd.yaml has errors at main" in shop.run("review", "main").err


def write_gate(shop, edits, check, deliverables=(), **keys):
    criterion = {"id": "a", "description": "A.", "check": check}
    gated = {"directive": "edit", "edits": [], "acceptance_criteria": [criterion]} | keys
    if deliverables:
        gated["deliverables"] = deliverables
    steps = [{"directive": "green", "edits": edits}, gated, {"directive": "edit", "id": "later"}]
    shop.write({"paths/other.yaml": json.dumps({"steps": steps}), ".gitignore": "build/\n"})


@pytest.mark.parametrize(
    ("edits", "check", "deliverables", "warns"),
    [
        (["src/"], {"contains": "a"}, ["NOTES.md"], True),
        (["src/"], {"contains": "a"}, ["docs/**"], True),
        (["*.py"], {"contains": "a"}, ["docs/*.md"], True),
        (["*.md"], {"contains": "a"}, ["docs/"], False),
        (["docs/"], {"contains": "a"}, ["*.md"], False),
        (["docs/api/"], {"contains": "a"}, ["docs"], False),
        (["src/"], {"file_exists": "docs/new.md"}, [], True),
        (["src/"], {"file_exists": "docs/*.md"}, [], True),
        (["docs/"], {"file_exists": "docs/new.md"}, [], False),
        (["src/"], {"file_exists": "README.md"}, [], False),
        (["src/"], {"file_exists": "tests/*.sh"}, [], False),
        (["src/"], {"file_exists": "build/app"}, [], False),
        (["src/"], {"not": {"file_exists": "docs/new.md"}}, [], False),
        (["src/"], {"command": ["sh", "tests/new.sh"]}, [], True),
        (["tests/"], {"command": ["sh", "tests/new.sh"]}, [], False),
        (["src/"], {"command": ["sh", "tests/old.sh"]}, [], False),
        (["src/"], {"command": ["python", "-m", "pytest"]}, [], False),
        (["src/"], {"command": ["/bin/true"]}, [], False),
    ],
)
def test_a_gate_should_need_only_what_a_step_may_write(shop, edits, check, deliverables, warns):
    write_gate(shop, edits, check, deliverables)
    assert list_findings(shop) == ([("out-of-scope", "warning")] if warns else [])


def test_a_later_step_that_leads_back_to_a_gate_may_write_for_it(shop):
    write_gate(shop, [], {"file_exists": "new.md"})
    path = json.loads(shop.read("paths/other.yaml"))
    path["steps"][2]["next_on_failure"] = "edit"
    shop.write({"paths/other.yaml": json.dumps(path)})
    assert list_findings(shop) == []


@pytest.mark.parametrize("command", ["graph other", "show path:other", "show green", "list paths"])
def test_a_path_with_borrowed_scopes_can_be_read(shop, command):
    shop.commit({"paths/other.yaml": "steps: [{directive: edit, edits: ['*', {except: red}]}]"})
    assert shop.run(*command.split()).code == 0


def test_the_toolkit_keeps_a_scope_when_it_edits_the_step(shop):
    path = "steps: [{directive: edit, edits: ['*', {except: red}, '!a']}]"
    shop.commit({"paths/other.yaml": path})
    with Repository(shop.path) as repository:
        toolkit.add_step_to_directive_path(repository, "other", 1, "edit", next_on_failure="edit")
    shop.commit()
    assert shop.syncd("start", "other")["directive"]["edits"] == ["*", "!tests/", "!a"]
