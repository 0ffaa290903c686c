"""The copy of a pinned library gives definitions named LIBRARY.NAME."""

import json
import shutil
from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.core.check.libraries.choose import choose_files
from syncd.core.definitions.libraries.manifest import MANIFEST_FILE, build_copy
from syncd.repo.checkout import Checkout
from syncd.storage.git.sources import open_work_tree
from tests.repos import Repo, public_data
from tests.storage.index.test_incremental_compile import dump_index, incremental_outcomes  # noqa: F401

CONFIG = {".syncd.yaml": {"format": 1}}
GREET = {"directives/greet.yaml": {"description": "Say hello"}}
SKILL = "---\nname: plan\ndescription: Plan the work\n---\nWrite a plan.\n"
GATED = GREET | {
    "paths/hello.yaml": {
        "steps": [
            {
                "directive": "greet",
                "acceptance_criteria": [
                    {
                        "id": "said",
                        "description": "It was said",
                        "check": {"command": ["sh", "scripts/said.sh", "hello.sh"]},
                    }
                ],
            }
        ]
    },
    "scripts/said.sh": 'test -f "$1"\n',
    "hello.sh": "echo the library's own\n",
}


def choose(upstream):
    with closing(Checkout(locate(str(upstream.path)))) as checkout, checkout.memo.in_use() as memo:
        return choose_files(open_work_tree(checkout.store), memo)


@pytest.fixture
def upstream(tmp_path):
    return Repo.create(tmp_path / "upstream")


@pytest.fixture
def pin(repo, upstream):
    """Commit files upstream, and then commit a copy of that as the library `org`."""

    def pin(files, **settings):
        commit = upstream.commit(files)
        chosen = choose(upstream)
        contents = {file: (upstream.path / file).read_bytes() for file in chosen.files}
        copy = build_copy(chosen.settings, contents)
        shutil.rmtree(repo.path / "libraries/org", ignore_errors=True)
        repo.write({f"libraries/org/{file}": content for file, content in copy.files.items()})
        libraries = {"org": {"url": str(upstream.path), "commit": commit, "digest": copy.digest}}
        repo.commit({".syncd.yaml": {"format": 1, "libraries": libraries, **settings}})

    return pin


def names(repo, kind="directives"):
    return [row["name"] for row in repo.syncd("list", kind)]


def show(repo, name):
    return repo.syncd("show", name)["definition"]


def faults(repo, *options):
    return [(found["file"], found["code"]) for found in repo.diagnostics(*options)]


def test_a_definition_is_named_after_its_library(repo, pin):
    repo.write(GREET)
    pin(CONFIG | GREET)
    assert names(repo) == ["greet", "org.greet"]


def test_a_library_is_read_from_its_own_root(repo, pin):
    pin({".syncd.yaml": {"format": 1, "root": "ai"}, "ai/directives/a.yaml": {"description": "A"}})
    assert names(repo) == ["org.a"]


def test_a_repository_of_skills_gives_a_directive_for_each(repo, pin):
    pin({"skills/plan/SKILL.md": SKILL, "README.md": "Hi\n", "paths/api.yaml": "openapi: 3\n"})
    assert (names(repo), faults(repo)) == (["org.plan"], [])


def test_a_repository_that_is_one_skill_gives_that_skill(repo, pin):
    pin({"SKILL.md": SKILL, "notes.md": "More\n"})
    assert list(show(repo, "org.plan")["skill_files"]) == ["notes.md"]


def test_a_skills_plugin_root_is_the_copy(repo, pin):
    repo.write({".claude-plugin/plugin.json": {}, "paths/mine.yaml": {"steps": ["org.plan"]}})
    pin({"skills/plan/SKILL.md": SKILL + "See ${CLAUDE_PLUGIN_ROOT}/skills.\n"})
    assert f"{repo.path}/libraries/org/skills." in repo.run("start", "mine").out


def test_real_skills_are_served_with_no_warning(repo, upstream, pin):
    shutil.copytree(public_data("superpowers"), upstream.path, dirs_exist_ok=True)
    pin({})
    skills = sorted(file.parent.name for file in upstream.path.glob("skills/*/SKILL.md"))
    assert (names(repo), faults(repo)) == ([f"org.{skill}" for skill in skills], [])


def test_only_what_the_definitions_name_is_chosen(upstream):
    upstream.commit(CONFIG | GATED | {"LICENSE": "MIT\n", "src/app.py": "\n"})
    assert choose(upstream).files == [
        "LICENSE",
        "directives/greet.yaml",
        "paths/hello.yaml",
        "scripts/said.sh",
    ]


def test_a_steps_default_id_drops_the_library(repo, pin):
    repo.write({"paths/mine.yaml": {"steps": ["org.greet"]}})
    pin(CONFIG | GREET)
    repo.syncd("start", "mine")
    assert repo.syncd("done", "greet")["status"] == "completed"


def test_a_path_calls_a_librarys_path_that_calls_its_own(repo, pin):
    repo.write({"paths/mine.yaml": {"steps": [{"path": "org.outer"}]}})
    paths = {
        "paths/outer.yaml": {"steps": [{"path": "inner"}]},
        "paths/inner.yaml": {"steps": ["greet"]},
    }
    pin(CONFIG | GREET | paths)
    repo.syncd("start", "mine")
    assert repo.syncd("done", "outer.inner.greet")["status"] == "completed"


def test_a_walk_keeps_its_directive_through_an_update(repo, pin):
    pin(CONFIG | GREET | {"paths/hello.yaml": {"steps": ["greet"]}})
    repo.syncd("start", "org.hello")
    pin({"directives/greet.yaml": {"description": "Wave"}})
    assert "Say hello" in repo.run("next").out


def test_a_librarys_references_stay_inside_it(repo, pin):
    repo.write(GREET)
    pin(CONFIG | GREET | {"paths/hello.yaml": {"steps": ["greet"], "escalate_to": "greet"}})
    assert show(repo, "org.hello") == {"steps": ["org.greet"], "escalate_to": "org.greet"}


def test_a_library_cannot_reach_a_definition_of_the_repository(repo, pin):
    repo.write(GREET)
    pin(CONFIG | {"paths/hello.yaml": {"steps": ["greet"]}})
    assert faults(repo) == [("libraries/org/paths/hello.yaml", "unknown-reference")]


def test_a_library_cannot_reach_a_file_of_the_repository(repo, pin):
    repo.write({"notes.md": "Ours\n"})
    pin(CONFIG | {"directives/a.yaml": {"instructions_file": "../../notes.md"}})
    assert faults(repo) == [("libraries/org/directives/a.yaml", "unknown-reference")]


def test_a_name_without_its_library_gets_a_suggestion(repo, pin):
    repo.write({"paths/mine.yaml": {"steps": ["greet"]}})
    pin(CONFIG | GREET)
    assert "org.greet" in repo.diagnostics()[0]["hint"]


def test_a_gate_runs_the_librarys_script_on_the_users_work(repo, pin):
    pin(CONFIG | GATED)
    repo.syncd("trust", "--yes")
    repo.syncd("start", "org.hello")
    repo.write({"hello.sh": "echo hello\n"})
    assert repo.syncd("done", "greet")["status"] == "completed"


def gate_with(command, **keys):
    criterion = {"id": "a", "description": "A", "check": {"command": command, **keys}}
    step = {"directive": "greet", "acceptance_criteria": [criterion]}
    return CONFIG | GREET | {"paths/hello.yaml": {"steps": [step]}}


def test_a_gates_shell_code_runs_the_librarys_script_and_not_its_namesake_here(repo, pin):
    repo.write({"bin/a.sh": "true\n"})
    pin(gate_with(["sh", "-c", "true && sh bin/a.sh"]) | {"bin/a.sh": "false\n"})
    repo.syncd("trust", "--yes")
    repo.syncd("start", "org.hello")
    repo.write({"work.txt": "Done\n"})
    reply = repo.run("done", "greet")
    assert "libraries/org/bin/a.sh` exits" in reply.out.replace("'", "")
    assert reply.code == 1


@pytest.mark.parametrize(
    ("code", "served"),
    [
        ("if ./bin/a.sh; then X=1 sh 'bin/a.sh'; fi", "if @; then X=1 sh '@'; fi"),
        ("bin/a.sh src/bin/a.sh | bin/yours.sh", "@ src/bin/a.sh | bin/yours.sh"),
        ('test "$(sh bin/a.sh)" = ok', 'test "$(sh @)" = ok'),
        ("cd web && bin/a.sh", "cd web && bin/a.sh"),
        ("bin/a.sh && cd web && bin/a.sh", "@ && cd web && bin/a.sh"),
        ("grep -q x bin/a.sh", "grep -q x bin/a.sh"),
    ],
)
def test_only_the_scripts_that_shell_code_runs_are_pointed_at_the_copy(repo, pin, code, served):
    pin(gate_with(["bash", "-ec", code]) | {"bin/a.sh": "true\n"})
    [criterion] = show(repo, "org.hello")["steps"][0]["acceptance_criteria"]
    assert criterion["check"]["command"][2] == served.replace("@", "libraries/org/bin/a.sh")


def test_an_input_in_shell_code_is_pointed_at_the_copy(repo, pin):
    gated = gate_with(
        ["sh", "-c", "diff out.txt test/wanted.txt && test -s out.txt"], inputs=["test"]
    )
    pin(gated | {"test/wanted.txt": "a\n"})
    [criterion] = show(repo, "org.hello")["steps"][0]["acceptance_criteria"]
    served = "diff out.txt libraries/org/test/wanted.txt && test -s out.txt"
    assert criterion["check"]["command"][2] == served


def test_removal_names_only_what_a_caller_has_written(repo, pin):
    pin(CONFIG | GATED)
    repo.commit({"paths/mine.yaml": {"steps": [{"path": "org.hello"}]}})
    message = repo.refused("library", "remove", "org")["message"]
    assert "(org.hello)" in message
    assert "said.sh" not in message


def test_a_changed_script_needs_approval_again(repo, pin):
    pin(CONFIG | GATED)
    repo.syncd("trust", "--yes")
    pin({"scripts/said.sh": "true\n"})
    repo.syncd("start", "org.hello")
    assert repo.refused("done", "greet")["code"] == "untrusted"


def test_a_helper_runs_the_script_in_the_copy(repo, pin):
    command = ["sh", "-c", 'sh "$SYNCD_ROOT/a.sh" "$SYNCD_ROOT/yours.sh"']
    helper = {"description": "H", "run": {"command": command}}
    pin(CONFIG | {"directives/helpers/h.yaml": helper, "a.sh": "true\n"})
    served = show(repo, "org.h")["run"]["command"]
    assert served[2] == 'sh "$SYNCD_ROOT/libraries/org/a.sh" "$SYNCD_ROOT/yours.sh"'


@pytest.mark.parametrize("has_cases_file", [False, True])
def test_a_suite_runs_with_its_own_scripts_and_fixtures(repo, pin, has_cases_file):
    check = {"command": ["sh", "bin/check.sh"], "inputs": ["data/wanted.txt"]}
    case = {"id": "a", "prompt": "Go", "files": ["data/in.txt"]}
    cases = [case | {"assertions": [{"contains": "fixture"}, check]}]
    suite = {"directives": ["greet"], "subject": {"command": ["sh", "bin/agent.sh"]}}
    suite |= {"cases_file": "cases.jsonl"} if has_cases_file else {"cases": cases}
    files = {
        "evals/s.yaml": suite,
        "cases.jsonl": json.dumps(cases[0]),
        "bin/agent.sh": "cat data/in.txt\n",
        "bin/check.sh": "true\n",
        "data/in.txt": "fixture\n",
        "data/wanted.txt": "fixture\n",
    }
    pin(CONFIG | GREET | files)
    repo.syncd("trust", "--yes")
    repo.syncd("eval", "org.s")
    assert repo.column("select status from runs") == ["passed"]


def test_assertions_name_the_librarys_paths_and_skills(repo, pin):
    assertions = [{"follows": "hello"}, {"not": {"skill_used": "greet"}}, {"skill_used": "other"}]
    case = {"id": "a", "prompt": "Go", "assertions": assertions}
    pin(CONFIG | GATED | {"evals/s.yaml": {"subject": {"agent": "claude"}, "cases": [case]}})
    assert show(repo, "org.s")["cases"][0]["assertions"] == [
        {"follows": "org.hello"},
        {"not": {"skill_used": "org.greet"}},
        {"skill_used": "other"},
    ]


def test_a_value_that_an_alias_repeats_is_rewritten_once(repo, pin):
    directive = """
        description: A
        acceptance_criteria:
          - {id: a, description: A, check: &check {command: [./a.sh], inputs: [a.sh]}}
          - {id: b, description: B, check: *check}
    """
    pin(CONFIG | {"directives/a.yaml": directive, "a.sh": "true\n"})
    checks = [criterion["check"] for criterion in show(repo, "org.a")["acceptance_criteria"]]
    assert checks == [{"command": ["libraries/org/a.sh"], "inputs": ["libraries/org/a.sh"]}] * 2


def test_a_librarys_rules_do_not_apply_by_themselves(repo, pin):
    rule = "---\ndescription: Style\nalwaysApply: true\n---\nUse tabs.\n"
    files = {
        ".syncd.yaml": {"format": 1, "include": ["*.mdc"]},
        ".cursor/rules/style.mdc": rule,
        "directives/a.yaml": {"description": "A", "applies_to": ["*.py"]},
    }
    pin(files)
    keys = {*show(repo, "org.style"), *show(repo, "org.a")}
    assert keys.isdisjoint({"always_applies", "applies_to"})


def test_a_librarys_suite_does_not_run_on_commit(repo, pin):
    case = {"id": "a", "prompt": "Go", "assertions": [{"contains": "Go"}]}
    suite = {"subject": {"command": ["cat"]}, "run_on": ["commit"], "cases": [case]}
    pin(CONFIG | {"evals/s.yaml": suite})
    assert "run_on" not in show(repo, "org.s")


def test_a_librarys_trigger_cannot_be_activated(repo, pin):
    directive = {"description": "A", "trigger": {"type": "time", "every": 60}}
    pin(CONFIG | {"directives/user/a.yaml": directive})
    assert "library" in repo.refused("activate", "org.a")["message"]


FOR_AN_AGENT = GREET | {
    ".syncd.yaml": {"format": 1, "agents": {"critic": {"command": ["theirs"]}}},
    "paths/hello.yaml": {"steps": [{"directive": "greet", "agent": "critic"}]},
}


def test_what_needs_a_missing_agent_is_left_out_quietly(repo, pin):
    pin(FOR_AN_AGENT)
    assert faults(repo) == []
    assert "needs the agent `critic`" in repo.refused("start", "org.hello")["message"]


def test_a_library_uses_the_repositorys_agent_of_that_name(repo, pin):
    pin(FOR_AN_AGENT, agents={"critic": {"command": ["ours"]}})
    assert names(repo, "paths") == ["org.hello"]


def test_using_what_is_left_out_is_an_error(repo, pin):
    case = {"id": "a", "assertions": [{"ends": "completed"}]}
    repo.write({"evals/s.yaml": {"subject": {"path": "org.hello"}, "cases": [case]}})
    pin(FOR_AN_AGENT)
    assert faults(repo) == [("evals/s.yaml", "unknown-reference")]


def test_what_uses_a_librarys_own_library_is_left_out_quietly(repo, pin):
    pin(CONFIG | GREET | {"paths/hello.yaml": {"steps": ["other.greet"]}})
    assert (names(repo, "paths"), faults(repo)) == ([], [])


def test_a_librarys_warnings_are_not_shown(repo, upstream, pin):
    pin(CONFIG | {"directives/a.yaml": {"instructions_file": "a.md"}, "a.md": "[B](b.md)\n"})
    assert (faults(upstream), faults(repo)) == ([("a.md", "dead-link")], [])


@pytest.mark.parametrize(
    ("file", "content", "reported"),
    [
        ("scripts/said.sh", "true\n", "libraries/org/scripts/said.sh"),
        ("directives/new.yaml", "description: New\n", "libraries/org/directives/new.yaml"),
        ("scripts/said.sh", None, ".syncd.yaml"),
        (MANIFEST_FILE, "{}", ".syncd.yaml"),
        (MANIFEST_FILE, None, ".syncd.yaml"),
    ],
)
def test_an_edit_by_hand_is_reported(repo, pin, file, content, reported):
    pin(CONFIG | GATED)
    repo.write({f"libraries/org/{file}": content})
    repo.git("add", "-A")
    assert faults(repo) == faults(repo, "--staged") == [(reported, "library-edited")]


def test_a_pin_with_no_copy_is_reported(repo, pin):
    pin(CONFIG | GREET)
    shutil.rmtree(repo.path / "libraries")
    assert faults(repo) == [(".syncd.yaml", "library-edited")]


def test_a_folder_with_no_pin_is_the_repositorys_own(repo, pin):
    repo.write({"libraries/plan/SKILL.md": SKILL})
    pin({"skills/plan/SKILL.md": SKILL}, include=["*.md"])
    assert (names(repo), faults(repo)) == (["org.plan", "plan"], [])


def test_line_endings_are_no_edit(repo, pin):
    pin(CONFIG | GATED)
    for file in (repo.path / "libraries").rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert faults(repo) == []


def test_the_repositorys_filters_and_ignores_leave_a_copy_whole(repo, pin):
    repo.git("config", "filter.shout.clean", "tr a-z A-Z")
    repo.write({".gitignore": "*.sh\nscripts/\n", ".gitattributes": "*.sh filter=shout\n"})
    pin(CONFIG | GATED)
    assert faults(repo.clone("clone")) == []


def test_what_a_script_leaves_behind_is_no_edit(repo, pin):
    pin(CONFIG | GATED)
    repo.write({"libraries/org/scripts/__pycache__/a.pyc": b"\0"})
    assert faults(repo) == []


def test_a_librarys_file_cannot_be_proposed(repo, pin):
    pin(CONFIG | GREET)
    repo.write({"libraries/org/directives/greet.yaml": "description: Wave\n"})
    refusal = repo.refused("propose", "libraries/org/directives/greet.yaml", "-m", "Wave")
    assert refusal["code"] == "cannot-edit"


def test_a_librarys_directive_cannot_be_improved(repo, pin):
    case = {"id": "a", "prompt": "Go", "assertions": [{"contains": "Go"}]}
    suite = {"directives": ["org.greet"], "subject": {"command": ["cat"]}, "cases": [case]}
    repo.write({"evals/s.yaml": suite})
    pin(CONFIG | GREET)
    repo.syncd("trust", "--yes")
    assert repo.refused("improve", "s", "--prune")["code"] == "cannot-edit"


def test_the_toolkit_refuses_to_edit_a_librarys_path(repo, pin):
    pin(CONFIG | GATED)
    with syncd.open(repo.path) as opened, pytest.raises(syncd.Refusal) as raised:
        syncd.toolkit.create_or_update_directive_path(opened, "org.hello", description="Ours")
    assert raised.value.code == "cannot-edit"


def test_a_rule_can_require_a_librarys_path(repo, pin):
    pin(CONFIG | GATED, require=[{"files": ["src/**"], "paths": ["org.hello"]}])
    repo.syncd("trust", "--yes")
    repo.git("checkout", "-qb", "work")
    repo.syncd("start", "org.hello")
    repo.write({"hello.sh": "\n", "src/a.py": "a = 1\n"})
    repo.syncd("done", "greet")
    repo.commit()
    assert repo.run("review").code == 0


def test_import_takes_nothing_from_a_library(repo, pin):
    repo.write({"AGENTS.md": "Be brief.\n"})
    pin({"skills/plan/SKILL.md": SKILL})
    repo.syncd("import", "instructions")
    assert "SKILL" not in (repo.path / ".syncd.yaml").read_text()


def test_a_librarys_skill_is_exported(repo, pin):
    pin({".claude/skills/plan/SKILL.md": SKILL}, export=["claude"])
    repo.syncd("export")
    assert "Write a plan." in (repo.path / ".claude/skills/plan/SKILL.md").read_text()


def test_the_index_equals_a_rebuilt_one_after_each_commit(repo, pin):
    changes = [
        lambda: pin(CONFIG | GATED),
        lambda: repo.commit(GREET),
        lambda: repo.commit({"paths/mine.yaml": {"steps": ["org.greet"]}}),
        lambda: pin({"directives/greet.yaml": {"description": "Wave"}}),
        lambda: pin({"scripts/said.sh": None}),
        lambda: repo.commit({"paths/mine.yaml": {"steps": ["greet"]}}),
        lambda: repo.commit({"libraries/org/directives/greet.yaml": {"description": "Edited"}}),
        lambda: repo.commit(CONFIG),
    ]
    for change in changes:
        change()
        names(repo)
        incremental = dump_index(repo)
        shutil.rmtree(repo.path / ".git/syncd/index")
        names(repo)
        assert incremental == dump_index(repo)


@pytest.mark.parametrize(
    "settings",
    [{}, {"include": ["*.md"]}, {"require": [{"files": ["*"], "paths": ["org.hello"]}]}],
)
def test_a_commit_that_uses_a_library_is_compiled_by_itself(
    repo,
    pin,
    incremental_outcomes,  # noqa: F811
    settings,
):
    unserved = {
        "subject": {"model": "big"},
        "cases": [{"id": "c", "prompt": "Hi", "assertions": [{"contains": "a"}]}],
    }
    skill = {"directives/plan.yaml": {"skill": "skills/plan"}, "skills/plan/SKILL.md": SKILL}
    pin(CONFIG | GATED | skill | {"evals/unserved.yaml": unserved}, **settings)
    repo.commit(GREET | {"paths/first.yaml": {"steps": ["greet"]}, "notes.md": "Notes"})
    assert names(repo, "suites") == []
    for files in (
        {"paths/mine.yaml": {"steps": ["org.plan", {"path": "org.hello"}]}},
        {"paths/outer.yaml": {"steps": [{"path": "mine"}]}},
        {"directives/own.yaml": {"description": "Mine", "parent": "org.greet"}},
        {"paths/mine.yaml": {"steps": ["own"]}},
        {"paths/split.yaml": {"contracts": [{"id": "one", "path": "org.hello"}]}},
    ):
        repo.commit(files)
        incremental_outcomes.clear()
        names(repo)
        assert incremental_outcomes == [True], files
        incremental = dump_index(repo)
        shutil.rmtree(repo.path / ".git/syncd/index")
        names(repo)
        assert incremental == dump_index(repo)
