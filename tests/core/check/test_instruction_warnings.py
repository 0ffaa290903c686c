"""What `check` says of the files that directives take their text from."""

import random

import pytest

from syncd.core.check.instructions.characters import check_characters
from syncd.core.check.instructions.content import summarise_content

CONFIG = {".syncd.yaml": {"format": 1, "include": ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]}}
RULE = ".cursor/rules/a.mdc"


def include(*patterns):
    return {".syncd.yaml": {"format": 1, "include": list(patterns)}}


def warnings(repo, *flags):
    found = repo.syncd("check", *flags)["diagnostics"]
    found = [each for each in found if each["file"] != ".syncd.yaml"]  # Patterns with no file.
    return [(each["code"], each["file"], each["line"]) for each in found]


@pytest.fixture
def project(repo):
    files = {"docs/a b.md": "A", "docs/style.md": "Plain.", "src/app.py": "", ".gitignore": "dist/"}
    repo.commit(CONFIG | files | {".gitmodules": '[submodule "v"]\n path = vendor\n'})
    return repo


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("See [it](docs/gone.md#top).", "dead-link"),
        ("See [`it`](docs/Style.md).", "dead-link"),
        ("[it]: docs/gone.md", "dead-link"),
        ("See [it](mdc:src/gone.py).", "dead-link"),
        ("- a\n    - [it](gone.md)", "dead-link"),
        ("@docs/gone.md", "dead-import"),
        ("Follow @src/gone.py.", "dead-import"),
        ("Follow (@docs/style.md)", "dead-import"),
        ("Be\u200bkind", "hidden-character"),
    ],
)
def test_a_fault_is_reported_on_its_line(project, text, code):
    project.write({"CLAUDE.md": f"\ufeff# Rules\n\n{text}\n".replace("\n", "\r\n").encode()})
    assert warnings(project) == [(code, "CLAUDE.md", 3 + text.count("\n"))]


def test_honest_text_has_no_warning(project):
    text = """
        [a](docs/style.md#x) [b](<docs/a b.md>) [c](docs/a%20b.md "C") [d](/src/app.py) [e](docs/)
        [f](https://example.com/x.md) [g](#top) [h](url) [i](/pricing) [j]({name}.md) x[0](a.b)
        [k](dist/out.js) [l](vendor/README.md) [m](../other/README.md) [n](src/app.py:12)
        Mail a@example.md, use @types/node, @pytest.fixture, @app.route("/") and @/lib/x.ts.
        @docs/style.md, @~/mine.md, `@gone.md` and ``[x](gone.md)``.
        <!-- @gone.md -->

        1. Then:
           ```
           @gone.md [x](gone.md)
           ```

        Or:

            @gone.md
    """
    project.write({"CLAUDE.md": text})
    assert warnings(project) == []


def test_a_moved_file_is_suggested(project):
    project.write({"CLAUDE.md": "[it](style.md)"})
    assert "`docs/style.md`" in project.run("check").out


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("AGENTS.md", "@docs/style.md"),
        ("GEMINI.md", "Read @docs/style.md."),
        ("src/CLAUDE.md", "@docs/style.md"),
    ],
)
def test_an_import_that_the_client_does_not_follow_is_reported(project, file, text):
    project.write({file: text})
    assert warnings(project) == [("dead-import", file, 1)]


def test_an_import_past_the_last_hop_is_reported(project):
    project.write({"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n % 5 + 1}.md" for n in range(1, 6)})
    assert warnings(project) == [("dead-import", "4.md", 1)]


def test_an_imported_file_is_checked_too(project):
    project.write({"CLAUDE.md": "@docs/style.md", "docs/style.md": "[it](gone.md)"})
    assert warnings(project) == [("dead-link", "docs/style.md", 1)]


def test_a_file_that_yaml_links_is_checked(repo):
    linking = {"description": "D", "instructions_file": "d.md"}
    repo.write({"directives/d.yaml": linking, "d.md": "[it](gone.md)"})
    assert warnings(repo) == [("dead-link", "d.md", 1)]


def test_links_to_one_file_give_one_warning(project):
    project.write({"AGENTS.md": "[it](gone.md)"})
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert warnings(project) == [("dead-link", "AGENTS.md", 1)]


def test_warnings_follow_files_that_come_and_go(repo):
    repo.commit(include(RULE) | {RULE: "---\nglobs: **/*.{go,rs}\n---\n[it](mdc:a/b.go)\n"})
    dead = [("no-match", RULE, 2), ("dead-link", RULE, 4)]
    seen = [warnings(repo)]
    for content in ("", None):
        repo.commit({"a/b.go": content})
        seen.append(warnings(repo))
    assert seen == [dead, [], dead]


def test_a_pattern_in_yaml_that_matches_nothing_is_reported(repo):
    repo.write({"directives/d.yaml": "description: D\napplies_to: ['*.yaml', '*.go']\n"})
    assert warnings(repo) == [("no-match", "directives/d.yaml", 2)]


def test_codexs_limit_is_shared_with_the_folders_above(project):
    kibibyte = "x" * 1023 + "\n"
    project.write({"AGENTS.md": kibibyte * 30, "src/AGENTS.md": kibibyte * 5})
    assert warnings(project) == [("client-limit", "src/AGENTS.md", 3)]


def test_codexs_limit_can_be_raised(project):
    project.write({"AGENTS.md": "x" * 40_000, ".codex/config.toml": "project_doc_max_bytes=50000"})
    assert warnings(project) == []


@pytest.mark.parametrize(
    ("fields", "code", "line"),
    [
        ("name: Big_Name\ndescription: D", "invalid-skill", 2),
        ("name: other\ndescription: D", "invalid-skill", 2),
        ("description: D", "invalid-skill", 1),
        ("name: k\ndescription: " + "x" * 1025, "invalid-skill", 3),
        ("name: k\ndescription: Use when: asked", "invalid-skill", 3),
        ("name: k\ndescription: Fix issue #12", "likely-mistake", 3),
        ("name: k\ndescription: D\nwhen_to_use: " + "x" * 1536, "client-limit", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_skill_that_a_client_would_reject_or_cut_is_reported(repo, fields, code, line):
    skill = ".claude/skills/k/SKILL.md"
    repo.write(include(".claude/skills") | {skill: f"---\n{fields}\n---\nBody\n"})
    assert warnings(repo) == [(code, skill, line)]


def test_a_commit_is_told_only_of_the_warnings_that_it_brings(project):
    project.commit({"CLAUDE.md": "[old](gone.md)\n[new](docs/style.md)\n"})
    project.git("rm", "-q", "docs/style.md")
    assert warnings(project, "--staged") == [("dead-link", "CLAUDE.md", 2)]


def test_a_review_has_the_warnings_that_a_branch_brings(project):
    base = project.commit({"CLAUDE.md": "[old](gone.md)\n[new](docs/style.md)\n"})
    project.commit({"docs/style.md": None})
    assert [found["line"] for found in project.syncd("review", base)["diagnostics"]] == [2]


def test_a_quoted_line_cannot_reorder_the_terminal(project):
    project.write({"CLAUDE.md": "Never \u202eod"})
    assert "\u202e" not in project.run("check").out


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f469\U0001f3fd\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 \u26a0\ufe0f",
        "1\ufe0f\u20e3",
        "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645",
        "\u0915\u094d\u200d\u0937",
        "\u05e9\u05dc\u05d5\u05dd \u200e(git)",
        "\u0e44\u0e17\u0e22\u200b\u0e44\u0e17\u0e22",
    ],
)
def test_what_an_emoji_or_a_script_needs_is_not_reported(text):
    assert list(check_characters(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "a\u200db",
        "a\u2066b\u2069",
        "\u05e9 \u202eabc",
        "hi\U000e0068\U000e0069",
        "\U0001f3f4" + "\U000e0068" * 20 + "\U000e007f",
        "\U0001f600\ufe01\ufe02",
        "a\ufeffb",
    ],
)
def test_a_hidden_character_is_reported(text):
    assert len(list(check_characters(text))) == 1


def test_no_content_is_an_error():
    pieces = [*"\n\n `[]()<>@#\\/.\u200d\0", "```", "---\n", "a.md", "](", "<!--", "-->", "globs: "]
    chance = random.Random(2)
    for _ in range(1500):
        content = "".join(chance.choices(pieces, k=chance.randrange(40))).encode()
        path = chance.choice([RULE, "k/SKILL.md", ".gemini/commands/a.toml"])
        problems = summarise_content(path, content).problems
        assert all(problem.severity == "warning" for problem in problems)
