"""Generated files follow their sources, and what a person wrote is never lost."""

import pytest

import syncd
from tests.repo.export.exporting import (
    ALL,
    ALWAYS,
    EVERYTHING,
    PATH,
    SKILL,
    export,
    list_states,
    read,
    read_all,
    set_up,
)

SOURCE = ".cursor/rules/style.mdc"
RULE = ".claude/rules/style.md"
COPY = ".claude/skills/pdf/scripts/fill.sh"
CHANGED = {SOURCE: ALWAYS[SOURCE].replace("tabs", "spaces")}


@pytest.fixture
def exported(repo):
    set_up(repo, ALWAYS | SKILL, ["claude"])
    export(repo)
    repo.commit()
    return repo


def list_drift(repo, *options):
    return [found for found in repo.diagnostics(*options) if found["code"] == "export-drift"]


def append(repo, file, text):
    repo.write({file: (read(repo, file) + text).encode()})


def test_a_second_export_changes_nothing(repo):
    set_up(repo, EVERYTHING, ALL)
    first = export(repo)
    assert export(repo)["unchanged"] == first["written"]


def test_output_is_never_a_source(repo):
    set_up(repo, EVERYTHING | {"AGENTS.md": "Be kind.\n", "skills/pdf/AGENTS.md": "In.\n"}, ALL)
    query = ["sql", "--worktree", "SELECT name, description FROM directives ORDER BY 1"]
    before = repo.syncd(*query)
    export(repo)
    assert repo.syncd(*query) == before


def test_a_checkout_with_crlf_has_no_drift(repo):
    set_up(repo, EVERYTHING | {"AGENTS.md": "Be kind.\n"}, ALL)
    export(repo)
    repo.commit()
    clone = repo.clone("crlf", "-c", "core.autocrlf=true")
    assert "\r\n" in read(clone, "AGENTS.md")
    assert export(clone, check=True)["drifted"] == []


@pytest.mark.parametrize(
    ("change", "state"),
    [(CHANGED, "stale"), ({RULE: None}, "missing"), ({SOURCE: None}, "orphaned")],
)
def test_drift_is_found_and_mended(exported, change, state):
    exported.write(change)
    before = read_all(exported)
    assert list_states(export(exported, check=True)) == {RULE: state}
    assert read_all(exported) == before
    export(exported)
    assert export(exported, check=True)["drifted"] == []


def test_check_warns_of_drift(exported):
    exported.write(CHANGED)
    [drift] = list_drift(exported)
    assert (drift["file"], drift["severity"]) == (RULE, "warning")


def test_check_of_the_staged_files_sees_an_export_that_was_not_added(exported):
    exported.write(CHANGED)
    exported.git("add", SOURCE)
    export(exported)
    assert len(list_drift(exported, "--staged")) == 1
    assert list_drift(exported) == []


def test_check_of_a_revision_ignores_the_work_tree(exported):
    exported.commit({RULE: None})
    export(exported)
    [drift] = list_drift(exported, "--rev", "HEAD")
    assert RULE in drift["message"]


def test_check_says_nothing_without_the_key(repo):
    set_up(repo, ALWAYS)
    export(repo, "claude")
    repo.write(CHANGED)
    assert list_drift(repo) == []


@pytest.mark.parametrize("change", [{}, CHANGED, {SOURCE: None}])
def test_an_edited_file_is_kept(exported, change):
    append(exported, RULE, "Mine.\n")
    exported.write(change)
    assert list_states(export(exported)) == {RULE: "edited"}
    assert read(exported, RULE).endswith("Mine.\n")


def test_an_edited_copy_keeps_its_whole_skill(exported):
    append(exported, COPY, "echo mine\n")
    exported.write(dict.fromkeys(SKILL))
    result = export(exported)
    assert list_states(result)[COPY] == "edited"
    assert result["removed"] == []


def test_a_file_added_to_a_generated_skill_outlasts_it(exported):
    exported.write(dict.fromkeys(SKILL) | {".claude/skills/pdf/mine.txt": "Mine.\n"})
    export(exported)
    assert [file.name for file in (exported.path / ".claude/skills/pdf").iterdir()] == ["mine.txt"]


def test_a_copy_follows_its_original(exported):
    exported.write({"skills/pdf/scripts/fill.sh": None, "skills/pdf/new.txt": "New.\n"})
    result = export(exported)
    assert result["removed"] == [COPY]
    assert ".claude/skills/pdf/new.txt" in result["written"]


@pytest.mark.parametrize("ignored", ["", ".claude/\n"])
def test_a_persons_file_in_the_way_is_kept(repo, ignored):
    config = {"format": 1, "include": ["*.mdc"]}
    repo.write(ALWAYS | {".syncd.yaml": config, RULE: "Mine.\n", ".gitignore": ignored})
    assert list_states(export(repo, "claude")) == {RULE: "blocked"}
    assert read(repo, RULE) == "Mine.\n"


@pytest.mark.parametrize("link", [RULE, ".claude/rules", ".claude"])
def test_nothing_is_written_through_a_link_that_leads_out(repo, tmp_path, link):
    set_up(repo, ALWAYS)
    outside = tmp_path / "outside"
    outside.mkdir()
    (repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / link).symlink_to(outside)
    export(repo, "claude")
    assert (repo.path / link).is_symlink()
    assert list(outside.iterdir()) == []


def test_a_linked_agents_md_stays_a_link(repo):
    set_up(repo, ALWAYS | {"CLAUDE.md": "Be kind.\n"})
    (repo.path / "AGENTS.md").symlink_to("CLAUDE.md")
    assert export(repo, "claude", "codex")["written"] == ["CLAUDE.md"]
    assert (repo.path / "AGENTS.md").is_symlink()
    assert export(repo, "claude", "codex")["unchanged"] == ["CLAUDE.md"]


@pytest.mark.parametrize("own", [b"Be kind.\n", b"\xef\xbb\xbfBe kind.\r\n\r\n"])
def test_a_file_is_as_it_was_once_its_section_goes(repo, own):
    set_up(repo, ALWAYS | {"AGENTS.md": own}, ["codex"])
    export(repo)
    assert (repo.path / "AGENTS.md").read_bytes().startswith(own)
    repo.write({SOURCE: None})
    export(repo)
    assert (repo.path / "AGENTS.md").read_bytes() == own


def test_text_after_a_section_is_kept(repo):
    set_up(repo, ALWAYS, ["codex"])
    export(repo)
    append(repo, "AGENTS.md", "Mine.\n")
    repo.write(CHANGED)
    export(repo)
    assert read(repo, "AGENTS.md").endswith("spaces.\n<!-- syncd export: end -->\nMine.\n")


@pytest.mark.parametrize("old", ["tabs", "<!-- syncd export: end -->"])
def test_an_edited_section_is_kept(repo, old):
    set_up(repo, ALWAYS, ["codex"])
    export(repo)
    repo.write(CHANGED | {"AGENTS.md": read(repo, "AGENTS.md").replace(old, "mine")})
    assert list_states(export(repo)) == {"AGENTS.md": "edited"}


def test_an_empty_list_removes_all_that_was_generated(repo):
    set_up(repo, EVERYTHING, [])
    before = read_all(repo)
    export(repo, *ALL)
    export(repo)
    assert read_all(repo) == before


def test_ignored_output_is_still_kept_up(repo):
    set_up(repo, ALWAYS | PATH | {".gitignore": ".claude/\n"}, ["claude"])
    export(repo)
    repo.commit({SOURCE: None})
    assert export(repo)["removed"] == [RULE]
    assert list_drift(repo, "--rev", "HEAD") == []


def test_a_broken_definition_removes_nothing(repo):
    set_up(repo, PATH, ["claude"])
    export(repo)
    repo.write({"paths/mend_bug.yaml": "steps: ["})
    assert repo.refused("export")["code"] == "broken-definition"
    assert list_drift(repo) == []


@pytest.mark.parametrize("options", [[], ["--agent", "claud"]])
def test_a_client_must_be_named(repo, options):
    set_up(repo, ALWAYS)
    assert repo.refused("export", *options, code=2)["code"] == "usage"


def test_python_gives_what_the_command_does(exported):
    with syncd.open(exported.path) as opened:
        assert opened.export(["claude"], check=True) == export(exported, check=True)


def test_a_skill_that_is_gone_is_one_warning(exported):
    exported.write(dict.fromkeys(SKILL))
    assert [drift["file"] for drift in list_drift(exported)] == [".claude/skills/pdf/SKILL.md"]


def test_an_export_is_not_advised_where_it_would_change_nothing(exported):
    append(exported, RULE, "Mine.\n")
    assert exported.run("export", "--check").out.endswith("1 file drifted, for claude.\n")


def test_the_refusal_for_a_broken_definition_points_to_check(exported):
    exported.write({"paths/mend_bug.yaml": "steps: ["})
    assert exported.refused("export")["hint"] == "`syncd check` shows what to mend"
