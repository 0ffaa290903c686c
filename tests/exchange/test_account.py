"""Every import reads each file and field of its sources, or names it with the reason."""

import os

import pytest

from tests.exchange.skill_samples import grading, import_skills, skill, write_outside

TEA = "---\nname: tea\ndescription: Brews.\n{}---\n{}\n"
CASES = {"evals": [{"prompt": "Brew", "expected_behaviors": ["Boils water"]}]}
TRIGGERS = '[{"query": "Hi", "should_trigger": true}]'


def tea(body="Brew.", fields=""):
    return TEA.format(fields, body)


def find_reasons(result, top):
    """Return the reason for each unread file, and for each field as `file:field`."""
    reasons = {}
    for item in result["unread"]:
        name = os.path.relpath(item["file"], top)
        reasons[f"{name}:{item['field']}" if item["field"] else name] = item["reason"]
    return reasons


def import_outside(repo, files, kind="skill"):
    source = write_outside(repo, files)
    return find_reasons(repo.syncd("import", kind, source), source)


def test_a_skill_that_is_read_whole_leaves_nothing_unread(repo):
    assert import_outside(repo, skill("a") | {"a/references/more.md": "More."}) == {}


def test_the_repositorys_own_definitions_are_not_called_unread(bare_repo):
    bare_repo.write(skill("a"))
    assert import_skills(bare_repo, ".")["unread"] == []
    assert import_skills(bare_repo, ".")["unread"] == []


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("README.md", "Hi", "no part of a skill"),
        (".cursor/rules/a.mdc", "Use tabs.", "import instructions"),
        ("a/.env", "KEY=1", "hidden"),
        ("a/evals/more.json", CASES, "no skill took"),
        ("a/evals/more.csv", "prompt,keywords\nHi,tea\n", "no case with an assertion"),
        ("a/evals/queries.json", TRIGGERS.replace("true", "7"), "about triggers"),
        ("a/evals/files/b/SKILL.md", tea(), "fixture"),
    ],
)
def test_a_file_that_a_skill_import_passes_over_is_named(repo, file, content, reason):
    assert reason in import_outside(repo, skill("a") | {file: content})[file]


def test_a_tools_folder_is_named_once(repo):
    files = {"node_modules/a/x.js": "", "node_modules/b/SKILL.md": tea()}
    assert list(import_outside(repo, skill("a") | files)) == ["node_modules"]


def test_many_unread_files_take_a_few_lines(repo):
    source = write_outside(repo, skill("a") | {f"src/{number}.py": "" for number in range(200)})
    assert len(repo.run("import", "skill", source).out.splitlines()) <= 6
    assert len(import_skills(repo, source)["unread"]) == 200


def test_front_matter_that_syncd_does_not_act_on_is_named(repo):
    reasons = import_outside(repo, {"a/SKILL.md": tea(fields="allowed-tools: Read\n")})
    assert list(reasons) == ["a/SKILL.md:allowed-tools"]


def test_a_skill_that_only_a_person_may_invoke_is_pointed_out(repo):
    repo.write({"a/SKILL.md": tea(fields="disable-model-invocation: true\n")})
    assert "only a person may invoke tea" in repo.run("import", "skill", ".").err


def test_a_field_of_a_past_grading_that_no_record_takes_is_named(repo):
    file = "a-workspace/iteration-1/eval-1/with_skill/grading.json"
    reasons = import_outside(repo, skill("a") | {file: grading(True) | {"claims": ["x"]}})
    assert list(reasons) == [f"{file}:claims"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("evaluations/tea.json", CASES),
        ("evaluations/first.json", {"skill": "tea", "output_evals": CASES["evals"]}),
        ("tests/tea/cases.csv", "prompt,expected\nBrew,Tea\n"),
        ("skills/tea/evals/mine.json", CASES),
        ("skills/tea.evals.json", CASES),
    ],
)
def test_cases_beside_a_skill_become_its_suite(repo, file, content):
    repo.write({"skills/tea/SKILL.md": tea(), file: content})
    import_skills(repo, ".")
    assert f"cases_file: {file}" in (repo.path / "evals/tea.yaml").read_text()


def test_trigger_cases_beside_other_cases_are_imported(repo):
    cases = {"output_evals": CASES["evals"], "trigger_evals": {"should_trigger": ["a", "b"]}}
    repo.write({"skills/tea/SKILL.md": tea(), "evaluations/tea.json": cases})
    assert import_skills(repo, ".")["counts"]["cases"] == 3
    assert [found["code"] for found in repo.diagnostics()] == ["not-read"]


def test_a_file_of_trigger_cases_becomes_a_suite(repo):
    repo.write({"tea/SKILL.md": tea(), "tea/evals/queries.json": TRIGGERS})
    assert import_skills(repo, ".")["written"] == ["directives/tea.yaml", "evals/tea.yaml"]


def test_trigger_cases_in_a_second_file_get_their_own_suite(repo):
    files = {"tea/evals/evals.json": CASES, "tea/evals/queries.json": TRIGGERS}
    source = write_outside(repo, {"tea/SKILL.md": tea()} | files)
    assert "evals/tea-triggers.yaml" in import_skills(repo, source)["written"]
    assert import_skills(repo, source)["written"] == []


def test_a_folder_of_trigger_cases_gives_a_suite_for_each(repo):
    source = write_outside(repo, {"triggers/a.json": TRIGGERS, "triggers/b.json": TRIGGERS})
    assert import_skills(repo, source)["counts"]["suites"] == 2


def test_identical_copies_are_one_skill_with_the_cases_of_any(repo):
    repo.write({".agents/skills/tea/SKILL.md": tea().replace("\n", "\r\n").encode()})
    repo.write({".claude/skills/tea/SKILL.md": tea(), ".claude/skills/tea/evals/evals.json": CASES})
    result = import_skills(repo, ".")
    assert result["written"] == ["directives/tea.yaml", "evals/tea.yaml"]
    assert result["copies"][0]["others"] == [str(repo.path / ".agents/skills/tea")]


def test_a_copy_of_a_linked_skill_adds_nothing_later(repo):
    repo.write({"a/tea/SKILL.md": tea(), "b/tea/SKILL.md": tea()})
    import_skills(repo, "b")
    assert import_skills(repo, "a")["written"] == []


def test_a_linked_skill_gains_the_cases_of_its_copy(repo):
    repo.write({"a/tea/SKILL.md": tea(), "b/tea/SKILL.md": tea(), "b/tea/evals/evals.json": CASES})
    import_skills(repo, "a")
    assert import_skills(repo, ".")["written"] == ["evals/tea.yaml"]


def test_skills_that_differ_in_another_file_stay_apart(repo):
    repo.write({"a/SKILL.md": tea(), "b/SKILL.md": tea(), "b/more.md": "More."})
    assert import_skills(repo, ".")["counts"]["skills"] == 2


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Read [it](../../shared/a%20b.md#top).", "../../shared/a b.md"),
        ("Run `python ../../shared/run.py`.", "../../shared/run.py"),
        ("See @shared/run.py.", "shared/run.py"),
    ],
)
def test_a_path_that_dies_in_the_copy_is_named(repo, text, path):
    files = {"skills/tea/SKILL.md": tea(text), "shared/a b.md": "", "shared/run.py": ""}
    assert f"skills/tea/SKILL.md:{path}" in import_outside(repo, files)


def test_a_link_between_two_copied_skills_is_not_called_dead(repo):
    files = {"tea/SKILL.md": tea("See [it](../greet/SKILL.md).")} | skill("greet")
    assert import_outside(repo, files) == {}


@pytest.fixture
def linked_source(repo):
    """A source whose skill is made of links to other places in it."""
    source = write_outside(repo, {"agents/tea.md": tea(), "shared/a.md": "A", ".env": "KEY=1"})
    folder = source / ".gemini/skills/tea"
    folder.mkdir(parents=True)
    links = {"SKILL.md": "agents/tea.md", "shared": "shared", "keys.md": ".env", "all": "."}
    for name, target in links.items():
        (folder / name).symlink_to(f"../../../{target}")
    return source


def test_links_within_the_source_are_followed_but_not_to_hidden_files(repo, linked_source):
    written = ["directives/tea.yaml", "skills/tea/SKILL.md", "skills/tea/shared/a.md"]
    assert import_skills(repo, linked_source)["written"] == written


def test_a_skill_whose_text_lies_outside_the_source_is_refused_with_the_cause(repo, linked_source):
    result = import_skills(repo, linked_source / ".gemini", code=1)
    assert "agents/tea.md" in result["problems"][0]["message"]
    assert result["written"] == []


def test_aifp_names_what_lies_around_its_records(repo):
    directive = {"name": "a", "description": "A", "md_file_path": "a.md"}
    files = {
        "all.json": {"directives": [directive], "notes": "x"},
        "b.md": "B",
        ".old/c.json": "[]",
    }
    reasons = import_outside(repo, files, "aifp")
    assert reasons.keys() == {"all.json:notes", "all.json:md_file_path", "b.md", ".old/c.json"}


def test_automations_name_what_lies_around_their_records(repo):
    text = "timezone: UTC\ndirectives:\n  - {name: a, description: A}\n"
    reasons = import_outside(repo, {"a.yaml": text, "b.xlsx": "x"}, "directives")
    assert reasons.keys() == {"a.yaml:timezone", "b.xlsx"}


@pytest.mark.parametrize(
    ("written", "name"), [("Выключить свет", "vyklyuchit_svet"), ("关灯", "guandeng")]
)
def test_a_name_in_another_script_is_spelt_in_latin_letters(repo, written, name):
    import_outside(repo, {"a.csv": f"name,description\n{written},A\n"}, "directives")
    assert written in (repo.path / f"directives/user/{name}.yaml").read_text("utf-8")


@pytest.mark.parametrize("cell", ["12.5", '"12,5"', "12.5s", "12500 ms"])
def test_a_timeout_need_not_be_whole(repo, cell):
    table = f"name,description,command,timeout\nw,Water,echo hi,{cell}\n"
    import_outside(repo, {"a.csv": table}, "directives")
    assert "timeout: 12.5" in (repo.path / "directives/helpers/w_action.yaml").read_text()
