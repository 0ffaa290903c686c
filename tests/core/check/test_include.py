"""Each file or skill that `include` names is a directive."""

import os
import shutil

import pytest

from syncd.core.definitions.instructions.generated import COPIES_FILE, mark_file, mark_section
from syncd.core.definitions.instructions.section import SECTION
from tests.repos import public_data

RULE = "---\ndescription: TypeScript style\nglobs: *.{ts,tsx}, lib/**\n---\nUse strict mode.\n"
RULE_FILE = ".cursor/rules/style.mdc"


def include(*patterns):
    return {".syncd.yaml": {"format": 1, "include": list(patterns or ["*.{md,mdc}"])}}


def skill(name):
    return f"---\nname: {name}\ndescription: About {name}\n---\nDo {name}.\n"


def files_by_name(repo, *options):
    return {row["name"]: row["file"] for row in repo.syncd("list", "directives", *options)}


def show(repo, name):
    return repo.syncd("show", f"directive:{name}")["definition"]


def warnings(repo, *options):
    """The file and the code of each diagnostic of a check that passes."""
    found = repo.syncd("check", *options)["diagnostics"]
    return [(diagnostic["file"], diagnostic["code"]) for diagnostic in found]


def link(repo, path, target):
    (repo.path / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / path).symlink_to(target)


def test_a_rule_is_a_directive_with_its_scope(repo):
    repo.commit(include() | {RULE_FILE: RULE})
    assert show(repo, "style") == {
        "description": "TypeScript style",
        "instructions": "Use strict mode.\n",
        "instructions_file": RULE_FILE,
        "applies_to": ["*.ts", "*.tsx", "lib/**"],
    }


def test_a_rule_can_be_a_step(repo):
    repo.commit(include() | {RULE_FILE: RULE, "paths/p.yaml": "steps: [style]\n"})
    assert repo.syncd("start", "p")["directive"]["instructions"] == "Use strict mode.\n"


def test_sql_has_the_scope_and_the_flags(repo):
    repo.commit(include() | {"AGENTS.md": "Top\n", "web/AGENTS.md": "Web\n"})
    query = "select applies_to, always_applies, manual_only from directives order by name"
    rows = [tuple(row.values()) for row in repo.syncd("sql", query)]
    assert rows == [("[]", 1, 0), ('["web/**"]', 0, 0)]


def test_a_new_file_is_served_once_it_is_committed(repo):
    repo.commit(include("**/AGENTS.md") | {"AGENTS.md": "Top\n"})
    assert list(files_by_name(repo)) == ["agents"]
    repo.commit({"a/b/AGENTS.md": "Deep\n"})
    assert list(files_by_name(repo)) == ["a-b-agents", "agents"]


def test_the_work_tree_has_its_own_files(repo):
    repo.commit(include() | {"old.md": "Old\n"})
    repo.write({"old.md": None, "docs/new.md": "New\n"})
    assert list(files_by_name(repo, "--worktree")) == ["new"]


def test_only_a_staged_file_counts_for_a_commit(repo):
    repo.commit(include() | {"a.md": "A\n"})
    repo.write({"b.md": "B\n", "c.md": "C\n"})
    repo.git("add", "b.md")
    assert repo.syncd("check", "--staged")["checked"]["directive"] == 2


@pytest.mark.parametrize(
    "patterns, names",
    [
        (["AGENTS.md"], ["agents", "web-agents"]),
        (["/AGENTS.md"], ["agents"]),
        (["docs"], ["a", "b"]),
        (["./docs/*.md"], ["a"]),
        (["docs/", "!docs/old/"], ["a"]),
        (["{docs,web}/*.md"], ["a", "web-agents"]),
    ],
)
def test_patterns_are_as_in_gitignore(repo, patterns, names):
    files = ("AGENTS.md", "web/AGENTS.md", "docs/a.md", "docs/old/b.md", "docs/c.png")
    repo.commit(include(*patterns) | {file: file for file in files})
    assert list(files_by_name(repo)) == names


@pytest.mark.parametrize("pattern", ["skills/*", "skills/ads", "**/SKILL.md", "*.md"])
def test_a_skills_other_files_belong_to_it(repo, pattern):
    files = {"skills/ads/SKILL.md": skill("ads"), "skills/ads/notes/tone.md": "Plain.\n"}
    repo.commit(include(pattern) | files)
    assert list(files_by_name(repo)) == ["ads"]
    assert repo.run("show", "ads", "--file", "notes/tone.md").out == "Plain.\n"


@pytest.mark.parametrize("file", ["tidy.md", "tidy/SKILL.md"])
def test_a_file_with_no_description_is_described_by_its_first_line(repo, file):
    repo.commit(include() | {file: "# Tidy up\n\nSweep.\n"})
    assert show(repo, "tidy")["description"] == "Tidy up"


def test_a_command_in_toml_is_read(repo):
    command = 'description = "Plan"\nprompt = "Think first."\n'
    repo.commit(include(".gemini") | {".gemini/commands/plan.toml": command})
    assert show(repo, "plan")["instructions"] == "Think first."


@pytest.mark.parametrize(
    "file, text, name",
    [
        ("docs/Code Review.md", "x", "code-review"),
        ("docs/a.md", "---\nname: Über Größe\n---\nx", "uber-grosse"),
        (".github/instructions/py.instructions.md", "x", "py"),
        ("pkg/api/CLAUDE.md", "x", "pkg-api-claude"),
    ],
)
def test_a_name_comes_from_the_front_matter_or_the_file(repo, file, text, name):
    repo.commit(include() | {file: text})
    assert files_by_name(repo) == {name: file}


def test_a_name_in_another_script_does_not_depend_on_other_files(repo):
    repo.commit(include() | {"测试.md": "一"})
    before = files_by_name(repo)
    repo.commit({"审查.md": "二", "правила.md": "три"})
    after = files_by_name(repo)
    assert len(after) == 3
    assert before.items() <= after.items()


def test_namesakes_are_told_apart_by_their_paths(repo):
    repo.commit(include() | {"a/review.md": "A", "b/review.md": "B", "b/review.mdc": "C"})
    names = files_by_name(repo)
    assert (names["review"], names["b-review"], len(names)) == ("a/review.md", "b/review.md", 3)


def test_a_long_name_that_a_path_uses_outlasts_the_clash(repo):
    path = {"paths/p.yaml": "steps: [b-review]\n"}
    repo.commit(include() | {"a/review.md": "A", "b/review.md": "B"} | path)
    repo.commit({"a/review.md": None})
    assert files_by_name(repo) == {"b-review": "b/review.md"}


def test_a_new_copy_does_not_rename_what_a_path_uses(repo):
    repo.commit(include() | {"CLAUDE.md": "Same", "paths/p.yaml": "steps: [claude]\n"})
    repo.commit({"AGENTS.md": "Same"})
    assert files_by_name(repo) == {"claude": "CLAUDE.md"}


def test_copies_stay_apart_while_both_names_are_used(repo):
    path = {"paths/p.yaml": "steps: [claude, agents]\n"}
    repo.commit(include() | {"CLAUDE.md": "Same", "AGENTS.md": "Same"} | path)
    assert list(files_by_name(repo)) == ["agents", "claude"]


def test_a_clash_over_a_name_in_use_is_a_warning(repo):
    path = {"paths/p.yaml": "steps: [review]\n"}
    repo.commit(include() | {"a/review.md": "A", "b/review.md": "B"} | path)
    assert warnings(repo) == [("b/review.md", "duplicate-name")]


def test_yaml_keeps_its_name_in_a_clash(repo):
    repo.commit(include() | {"docs/review.md": "A", "directives/review.yaml": "description: B\n"})
    expected = {"review": "directives/review.yaml", "docs-review": "docs/review.md"}
    assert files_by_name(repo) == expected
    assert warnings(repo) == [("docs/review.md", "duplicate-name")]


def test_links_to_one_file_are_one_directive(repo):
    link(repo, "AGENTS.md", "CLAUDE.md")
    repo.commit(include() | {"CLAUDE.md": "Rules\n"})
    assert files_by_name(repo) == {"claude": "CLAUDE.md"}


@pytest.mark.parametrize(
    "path, target", [(".claude/skills", "../shared"), (".claude/skills/ads", "../../shared/ads")]
)
@pytest.mark.parametrize("pattern", [".claude/skills/*", "**/.claude/skills/*/SKILL.md"])
def test_a_skill_is_found_through_a_link_to_a_folder(repo, path, target, pattern):
    link(repo, path, target)
    repo.commit(include(pattern) | {"shared/ads/SKILL.md": skill("ads")})
    assert files_by_name(repo) == {"ads": ".claude/skills/ads/SKILL.md"}


def test_folders_that_link_to_each_other_are_read_once(repo):
    link(repo, "docs/a/to_b", "../b")
    link(repo, "docs/b/to_a", "../a")
    link(repo, "docs/top", "..")
    repo.commit(include("docs") | {"docs/a/one.md": "1", "docs/b/two.md": "2"})
    assert list(files_by_name(repo)) == ["one", "two"]


def test_identical_nested_files_are_one_directive_for_all_their_folders(repo):
    repo.commit(include() | {"a/AGENTS.md": "Same\n", "b/AGENTS.md": b"Same\r\n"})
    assert list(files_by_name(repo)) == ["a-agents"]
    assert show(repo, "a-agents")["applies_to"] == ["a/**", "b/**"]


def test_skills_with_different_scripts_are_not_copies(repo):
    files = {f"{home}/ads/SKILL.md": skill("ads") for home in "abc"}
    repo.commit(include() | files | {"c/ads/run.sh": "true\n"})
    assert list(files_by_name(repo)) == ["ads", "c-ads"]


def test_yaml_that_links_the_file_takes_its_place(repo):
    written = {"instructions_file": RULE_FILE, "produces_state": {"styled": True}}
    repo.commit(include() | {RULE_FILE: RULE})
    included = show(repo, "style")
    repo.commit({"directives/ts.yaml": written})
    assert list(files_by_name(repo)) == ["ts"]
    assert show(repo, "ts") == included | written


def test_yaml_overrides_the_scope_of_its_file(repo):
    written = {"instructions_file": RULE_FILE, "applies_to": ["web/"]}
    repo.commit(include() | {RULE_FILE: RULE, "directives/style.yaml": written})
    assert show(repo, "style")["applies_to"] == ["web/"]


def test_yaml_takes_the_place_of_a_skill_with_no_description(repo):
    repo.commit(include() | {"s/SKILL.md": "Sweep.\n", "directives/s.yaml": "skill: s\n"})
    assert show(repo, "s")["description"] == "Sweep."


def test_a_reference_to_a_replaced_name_is_told_the_new_one(repo):
    written = {"directives/ts.yaml": {"instructions_file": RULE_FILE}}
    repo.commit(include() | {RULE_FILE: RULE, "paths/p.yaml": "steps: [style]\n"} | written)
    [error] = [found for found in repo.diagnostics() if found["severity"] == "error"]
    assert "`ts`" in error["hint"]


def test_a_directive_with_its_own_description_gets_the_whole_file(repo):
    written = {"description": "Mine", "instructions_file": RULE_FILE}
    repo.commit(include() | {RULE_FILE: RULE, "directives/ts.yaml": written})
    assert show(repo, "ts")["instructions"] == RULE


def test_a_walk_is_not_pinned_to_a_scope(repo):
    repo.commit(include() | {RULE_FILE: RULE, "paths/p.yaml": "steps: [style]\n"})
    repo.syncd("start", "p")
    repo.commit({RULE_FILE: RULE.replace("lib", "src")})
    assert not repo.syncd("next")["outdated"]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": SECTION, "CLAUDE.md": "@AGENTS.md\n"},
        {".claude/rules/syncd.md": "@../../AGENTS.md\n"},
        {"AGENTS.md": SECTION + "\n" + mark_section("Exported\n")},
        {"rule.md": mark_file("---\npaths: [a]\n---\n", "Exported\n", "a.yaml")},
        {f"s/{COPIES_FILE}": "notes.md\n", "s/notes.md": "Copied\n"},
        {"evals/s.results.md": "| Scores |\n", "empty.md": "\n"},
    ],
)
def test_what_syncd_wrote_is_no_directive(repo, files):
    repo.commit(include() | files)
    assert files_by_name(repo) == {}


def test_syncds_section_is_no_part_of_a_persons_file(repo):
    repo.commit(include() | {"AGENTS.md": "Be kind.\n\n" + SECTION})
    assert show(repo, "agents")["instructions"] == "Be kind.\n"


@pytest.mark.parametrize(
    "file, content, code",
    [
        ("bad.md", b"caf\xe9\n", "yaml-syntax"),
        ("bad.md", b"x\n" * 1_100_000, "too-large"),
        (".gemini/commands/bad.toml", b"prompt = [\n", "yaml-syntax"),
    ],
    ids=["encoding", "size", "toml"],
)
def test_a_step_whose_file_cannot_be_read_is_only_a_warning(repo, file, content, code):
    repo.commit(include(file) | {file: content, "paths/p.yaml": "steps: [bad]\n"})
    assert (file, code) in warnings(repo, "--staged")
    assert repo.refused("start", "p")["code"] == "broken-definition"


@pytest.mark.parametrize("target", ["missing.md", "../outside.md", "bad.md"])
def test_a_link_that_leads_nowhere_is_a_warning(repo, target):
    link(repo, "bad.md", target)
    repo.commit(include("*.md") | {"good.md": "Good\n"})
    assert warnings(repo) == [("bad.md", "not-read")]


def test_a_skill_with_a_link_out_of_the_repository_is_a_warning(repo):
    link(repo, "s/data", "../../outside")
    repo.commit(include("s") | {"s/SKILL.md": skill("ads"), "paths/p.yaml": "steps: [ads]\n"})
    assert ("s/SKILL.md", "not-read") in warnings(repo)


def test_a_submodule_is_a_warning(repo):
    head = repo.commit(include("skills/*") | {"skills/a/SKILL.md": skill("a")})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{head},skills/theirs")
    repo.git("commit", "-qm", "Add a submodule")
    [warning] = repo.syncd("check", "--rev", "HEAD")["diagnostics"]
    assert "skills/theirs is a submodule" in warning["message"]


def test_a_name_that_is_not_utf8_is_a_warning(repo):
    repo.commit(include("*.md") | {os.fsdecode(b"caf\xe9.md"): "x", "good.md": "Good\n"})
    assert [code for _, code in warnings(repo)] == ["not-read"]
    assert list(files_by_name(repo)) == ["good"]


def test_a_pattern_that_includes_nothing_is_a_warning(repo):
    repo.commit(include("*.md", "prompts/*.txt") | {"a.md": "A", "prompts/b.txt": "B"})
    [warning] = repo.syncd("check")["diagnostics"]
    assert "prompts/*.txt" in warning["message"]


@pytest.mark.parametrize(
    "data, pattern, count", [("awesome-cursorrules", "*.mdc", 257), ("superpowers", "skills/*", 14)]
)
def test_a_public_collection_is_served_whole(repo, data, pattern, count):
    ignore = shutil.ignore_patterns(".git")
    shutil.copytree(public_data(data), repo.path, symlinks=True, ignore=ignore, dirs_exist_ok=True)
    repo.commit(include(pattern))
    assert len(files_by_name(repo)) == count


def stage(repo, files):
    repo.write(files)
    repo.git("add", "-A")


def test_the_hook_refuses_a_file_that_takes_a_name_in_use(repo):
    repo.commit(include() | {"b/review.md": "Old", "paths/p.yaml": "steps: [review]\n"})
    stage(repo, {"a/review.md": "New"})
    found = repo.syncd("check", "--staged", code=1)["diagnostics"]
    errors = [(each["file"], each["code"]) for each in found if each["severity"] == "error"]
    assert errors == [("a/review.md", "duplicate-name")]


def test_the_hook_takes_a_namesake_that_leaves_the_name_where_it_is(repo):
    repo.commit(include() | {"a/review.md": "Old", "paths/p.yaml": "steps: [review]\n"})
    stage(repo, {"b/review.md": "New"})
    assert warnings(repo, "--staged") == [("b/review.md", "duplicate-name")]


def test_the_hook_takes_a_namesake_once_the_path_names_the_whole_path(repo):
    repo.commit(include() | {"b/review.md": "Old", "paths/p.yaml": "steps: [review]\n"})
    stage(repo, {"a/review.md": "New", "paths/p.yaml": "steps: [b-review]\n"})
    assert warnings(repo, "--staged") == []


def test_the_hook_warns_when_a_scope_loses_its_last_file(repo):
    repo.commit(include() | {RULE_FILE: RULE, "a.ts": "", "lib/b.py": ""})
    stage(repo, {"a.ts": None})
    assert warnings(repo, "--staged") == [(RULE_FILE, "no-match")]


def test_the_hook_is_quiet_when_a_scope_keeps_a_file(repo):
    repo.commit(include() | {RULE_FILE: RULE, "a.ts": "", "b.ts": ""})
    stage(repo, {"a.ts": None})
    assert warnings(repo, "--staged") == []


def test_the_hook_is_quiet_when_one_of_two_dead_patterns_gains_a_file(repo):
    repo.commit(include() | {RULE_FILE: RULE})
    stage(repo, {"a.ts": ""})
    assert warnings(repo, "--staged") == []


def test_a_file_that_quotes_the_mark_of_export_is_a_directive(repo):
    quoted = mark_file("", "Text\n", "a.md")
    repo.commit(include() | {"AGENTS.md": f"Never edit a file with:\n```\n{quoted}```\n"})
    assert files_by_name(repo) == {"agents": "AGENTS.md"}


def test_a_copilot_rule_with_no_scope_always_applies(repo):
    repo.commit(include() | {".github/instructions/tone.instructions.md": "Be brief.\n"})
    tone = show(repo, "tone")
    assert (tone.get("always_applies"), tone.get("manual_only")) == (True, None)
