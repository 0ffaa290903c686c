import pytest

import syncd
from syncd.core.definitions.instructions.kinds import KINDS

RULE = "---\ndescription: Style\nglobs: **/*.ts\n---\nUse tabs.\n"
SKILL = "---\nname: {0}\ndescription: Does {0}.\n---\nDo {0}.\n"


def include(repo, *flags):
    return repo.syncd("import", "instructions", *flags)


def list_names(result):
    return [directive["name"] for directive in result["directives"]]


def find_reasons(result):
    return {item["file"]: item["reason"] for item in result["unread"]}


def list_served(repo):
    repo.commit()
    return sorted(repo.column("select file from directives"))


@pytest.mark.parametrize("folder", ["", "apps/web/"])
def test_a_file_of_every_kind_becomes_a_directive(bare_repo, folder):
    files = {}
    for number, kind in enumerate(KINDS):
        path = kind.pattern.replace("**/", f"n{number}/").replace("*", f"n{number}")
        if path == "SKILL.md":
            path = "plain/SKILL.md"
        text = SKILL.format(f"n{number}")
        files[folder + path] = f'{kind.body_key} = "Do {number}."' if kind.body_key else text
    bare_repo.write(files)
    assert include(bare_repo)["unread"] == []
    assert list_served(bare_repo) == sorted(files)


def test_only_the_configuration_is_written(bare_repo):
    bare_repo.commit({"AGENTS.md": "Be kind."})
    include(bare_repo)
    assert bare_repo.git("status", "--short").split() == ["??", ".syncd.yaml"]


def test_a_dry_run_writes_nothing(bare_repo):
    bare_repo.commit({"AGENTS.md": "Be kind."})
    assert list_names(include(bare_repo, "--dry-run")) == ["agents"]
    assert bare_repo.git("status", "--short") == ""


def test_a_new_file_needs_no_import(repo):
    repo.write({".cursor/rules/a.mdc": RULE})
    include(repo)
    repo.write({"web/.cursor/rules/more/b.mdc": RULE + "And spaces."})
    assert len(list_served(repo)) == 2


def test_importing_again_changes_nothing(repo):
    repo.write({"AGENTS.md": "Ours.", "vendor/a/AGENTS.md": "Theirs."})
    include(repo)
    before = (repo.path / ".syncd.yaml").read_bytes()
    assert include(repo)["written"] == []
    assert (repo.path / ".syncd.yaml").read_bytes() == before


@pytest.mark.parametrize(
    "config",
    [
        "# Ours\nformat: 1  # the first\n\n# The end",
        "\ufeff# Ours\r\nformat: 1\r\n",
        "format: 1\ninclude:\n    - notes/  # Ours\n\nignore: []\n",
        "format: 1\ninclude: []\n",
        "{format: 1}  # Ours\n",
    ],
)
def test_the_configuration_only_gains_text(repo, config):
    repo.write({".syncd.yaml": config.encode(), "AGENTS.md": "Be kind.", "notes/a.md": "A"})
    include(repo)
    after = iter((repo.path / ".syncd.yaml").read_bytes().decode())
    assert all(character in after for character in config)
    assert "AGENTS.md" in list_served(repo)


def test_a_file_that_the_user_left_out_stays_out(repo):
    config = "format: 1\ninclude: ['!/old/']\n"
    repo.write({".syncd.yaml": config, "AGENTS.md": "New.", "old/AGENTS.md": "Old."})
    assert "`!` pattern" in find_reasons(include(repo))["old/AGENTS.md"]
    assert list_served(repo) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("vendor/a/AGENTS.md", "vendored"),
        ("web [1] {a,b}/node_modules/a/AGENTS.md", "vendored"),
        ("theirs/AGENTS.md", "vendored"),
        ("made/AGENTS.md", "generated"),
        ("tests/fixtures/AGENTS.md", "test data"),
        ("private/deep/AGENTS.md", "ignores"),
        (".cursor/rules/a.md", "only .mdc"),
        (".claude/commands/a.txt", "passes over"),
        ("rules/a.mdc", "no client looks"),
        (".windsurfrules", "another tool"),
    ],
)
def test_a_file_that_is_left_out_is_named_with_the_reason(repo, file, reason):
    attributes = "theirs/** linguist-vendored\nmade/** linguist-generated=true\n"
    repo.write({".gitattributes": attributes, ".gitignore": "private/\n"})
    repo.write({"AGENTS.md": "Ours.", file: "Other."})
    assert reason in find_reasons(include(repo))[file]
    assert list_served(repo) == ["AGENTS.md"]


def test_a_vendored_file_that_the_user_includes_stays_in(repo):
    repo.write({".syncd.yaml": "format: 1\ninclude: [vendor/a/]\n", "AGENTS.md": "Ours."})
    repo.write({"vendor/a/AGENTS.md": "A.", "vendor/b/AGENTS.md": "B."})
    include(repo)
    assert list_served(repo) == ["AGENTS.md", "vendor/a/AGENTS.md"]


def test_a_file_whose_name_is_not_text_is_named(repo):
    repo.write({"AGENTS.md": "Ours.", "a\udcff/AGENTS.md": "Odd."})
    assert "UTF-8" in find_reasons(include(repo))["a?/AGENTS.md"]


def test_a_skill_may_be_called_vendor(repo):
    repo.write({".claude/skills/vendor/SKILL.md": SKILL.format("vendor")})
    assert list_names(include(repo)) == ["vendor"]


def test_copies_and_links_are_reported_as_one(repo):
    repo.write({f"{top}/skills/a/SKILL.md": SKILL.format("a") for top in (".agents", ".cursor")})
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    [copies] = include(repo)["copies"]
    assert copies["others"] == [".cursor/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"]


def test_a_field_that_syncd_does_not_act_on_is_named(repo):
    repo.write({".claude/agents/a.md": "---\ndescription: A\nmodel: big\n---\nDo."})
    assert [item["field"] for item in include(repo)["unread"]] == ["model"]


def test_a_file_that_cannot_be_read_holds_up_no_other(repo):
    repo.write({".gemini/commands/a.toml": "prompt = ", "AGENTS.md": "Be kind."})
    result = include(repo)
    assert "TOML" in find_reasons(result)[".gemini/commands/a.toml"]
    assert list_names(result) == ["agents"]


def test_the_files_that_a_clients_settings_list_are_included(repo):
    settings = {"instructions": ["docs/*.md", "https://example.invalid/a.md"]}
    repo.write({"opencode.json": settings, "docs/style.md": "Use tabs."})
    result = include(repo)
    assert list_names(result) == ["style"]
    assert "example.invalid" in result["unread"][0]["field"]


def test_import_skill_adds_only_the_suite_of_an_included_skill(repo):
    cases = {"evals": [{"prompt": "Hi", "expectations": ["Greets"]}]}
    repo.write({"skills/a/SKILL.md": SKILL.format("a"), "skills/a/evals/evals.json": cases})
    assert "import skill" in find_reasons(include(repo))["skills/a/evals/evals.json"]
    assert repo.syncd("import", "skill", ".")["written"] == ["evals/a.yaml"]


def test_a_repository_with_no_instructions_is_left_as_it_is(bare_repo):
    assert bare_repo.refused("import", "instructions")["code"] == "nothing-to-import"
    assert bare_repo.git("status", "--short") == ""


def test_init_points_to_the_import_until_it_is_run(bare_repo):
    bare_repo.write({"AGENTS.md": "Be kind."})
    assert "syncd import instructions" in bare_repo.run("init", "--no-hooks").out
    include(bare_repo)
    assert bare_repo.syncd("init", "--no-hooks")["instruction_files"] == []


def test_init_does_not_point_to_its_own_text(bare_repo):
    agents = ["--agent", "claude", "--agent", "gemini"]
    assert bare_repo.syncd("init", "--no-hooks", *agents)["instruction_files"] == []


def test_python_imports_instructions(repo):
    repo.write({"AGENTS.md": "Be kind."})
    with syncd.open(repo.path) as opened:
        assert opened.import_instructions(dry_run=True)["added"] == ["AGENTS.md"]


@pytest.mark.parametrize("glob", ["docs/[z-a].md", "*/*/*/*/*/*/*.md"])
def test_a_bad_pattern_in_a_clients_settings_is_named_as_unread(repo, glob):
    repo.commit({"AGENTS.md": "Rules\n", "opencode.json": f'{{"instructions": ["{glob}"]}}'})
    unread = repo.syncd("import", "instructions")["unread"]
    assert [item["field"] for item in unread] == [f"instructions: {glob}"]


def test_a_file_that_only_imports_agents_md_from_beside_it_is_named_as_unread(repo):
    repo.commit({"AGENTS.md": "Rules\n", "CLAUDE.md": "@./AGENTS.md\n"})
    (unread,) = repo.syncd("import", "instructions")["unread"]
    assert "only imports AGENTS.md" in unread["reason"]


@pytest.mark.parametrize("command", [("import", "instructions"), ("init",)])
def test_a_broken_configuration_is_refused_for_its_error_not_its_warning(bare_repo, command):
    config = "format: 1\nrecords: {push: none}\nrequire: [{files: ['!docs'], paths: [fix]}]\n"
    bare_repo.write({"AGENTS.md": "Be kind.", ".syncd.yaml": config})
    assert "push: none" in bare_repo.refused(*command)["message"]
