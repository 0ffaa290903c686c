import os

import pytest

FINE = "description: Fine\n"


def places(repo, *arguments):
    return [
        (diagnostic["file"], diagnostic["line"], diagnostic["column"], diagnostic["code"])
        for diagnostic in repo.diagnostics(*arguments)
    ]


def faulty_files(repo, *arguments):
    return [diagnostic["file"] for diagnostic in repo.diagnostics(*arguments)]


@pytest.fixture
def many_errors(repo):
    repo.write(
        {
            "directives/a.yaml": """
                description: A
                instrucions: x
                level: high
                requires_state: x = 3
                parent: nobody
            """,
            "directives/b.yaml": "description: B\ndescription: Again\n",
            "directives/c.yaml": "description: C: D\n",
            "paths/p.yaml": """
                steps:
                  - a
                  - {directive: gone, next_on_failure: nowhere}
                  - a
            """,
        }
    )
    return repo


def test_every_error_is_reported_in_one_run(many_errors):
    assert places(many_errors) == [
        ("directives/a.yaml", 2, 1, "schema"),
        ("directives/a.yaml", 3, 8, "schema"),
        ("directives/a.yaml", 4, 19, "schema"),
        ("directives/a.yaml", 5, 9, "unknown-reference"),
        ("directives/b.yaml", 2, 1, "duplicate-key"),
        ("directives/c.yaml", 1, 15, "yaml-syntax"),
        ("paths/p.yaml", 3, 17, "unknown-reference"),
        ("paths/p.yaml", 3, 40, "unknown-reference"),
        ("paths/p.yaml", 4, 5, "duplicate-name"),
    ]


def test_a_second_run_gets_the_same_errors_from_the_cache(many_errors):
    first = many_errors.diagnostics()
    assert many_errors.diagnostics() == first


def test_a_diagnostic_is_printed_with_a_caret_above_its_hint(repo):
    repo.write({"directives/run_tests.yaml": FINE, "paths/p.yaml": "steps:\n  - run_test\n"})
    assert repo.run("check") == (
        1,
        "paths/p.yaml:2:5: error[unknown-reference]: there is no directive `run_test`\n"
        "  |\n"
        "2 |   - run_test\n"
        "  |     ^^^^^^^^\n"
        "  = help: did you mean `run_tests`?\n\n",
        "Checked 1 directive, 1 path: 1 error.\n",
    )


@pytest.mark.parametrize(
    ("file", "text", "message", "hint"),
    [
        ("directives/a.yaml", "", "the file is empty", "delete the file"),
        ("directives/a.yaml", "- a\n", "must be a map", "`ignore`"),
        ("directives/a.yaml", "level: 1\n", "needs `description`", "add `description`"),
        ("directives/a.yaml", "descripton: x\n", "unknown key `descripton`", "`description`"),
        ("directives/a.yaml", "description:\n", "has no value", "give it text"),
        ("directives/a.yaml", FINE + "keywords: one\n", "must be a list", "put it in a list"),
        ("directives/a.yaml", FINE + "confidence_threshold: 70\n", "at most 1", "confirm"),
        (
            "directives/a.yaml",
            FINE + "requires_state: {a: [1, 2]}\n",
            "but is a list",
            "{in: [a, b]}",
        ),
        (
            "directives/a.yaml",
            FINE + "requires_state: {task: {status: x}}\n",
            "unknown key",
            "`task.status`",
        ),
        (
            "directives/a.yaml",
            FINE + "requires_state: {a b: 1}\n",
            "not a state key",
            "joined by dots",
        ),
        (
            "directives/a.yaml",
            FINE + "produces_state: {not: 1}\n",
            "cannot be a key",
            "not all, any or not",
        ),
        (
            "directives/a.yaml",
            FINE + "reports_state: {n: {type: count, default: -1}}\n",
            "not a count",
            "default",
        ),
        (
            "directives/a.yaml",
            FINE + "instructions_file: gone.md\n",
            "no file `gone.md`",
            "git add",
        ),
        (
            "directives/a.yaml",
            FINE + "instructions_file: ../y.md\n",
            "out of the repository",
            "inside",
        ),
        (
            "directives/a.yaml",
            FINE + "instructions_file: /x.md\n",
            "out of the repository",
            "inside",
        ),
        (
            "directives/a.yaml",
            FINE + "instructions_file: x.md\ninstructions: x\n",
            "not both",
            "remove one",
        ),
        ("directives/a.yaml", FINE + "helpers: [ok]\n", "no helper `ok`", "is a directive"),
        (
            "directives/a.yaml",
            FINE + "requirements: [{id: R, parent_id: R}]\n",
            "own ancestors",
            "parent_id",
        ),
        ("directives/My Step.yaml", FINE, "cannot name a directive", "my_step.yaml"),
        (
            "directives/helpers/h.yaml",
            FINE + "run: {http: {service: s}}\n",
            "no service `s`",
            "`services`",
        ),
        ("directives/helpers/h.yaml", FINE + "run: {command: ls -l}\n", "must be a list", "list"),
        ("directives/a.yaml", FINE + "level: '2'\n", "whole number", "remove the quotes"),
        (
            "directives/a.yaml",
            FINE + "requires_state: {a:true}\n",
            "has no value",
            "space after the colon",
        ),
        ("directives/a.yaml", FINE + "name: a\n", "unknown key", "named by its file"),
        (
            "directives/a.yaml",
            FINE + "instructions_file: ./ok.yaml\n",
            "no file",
            "directives/ok.yaml",
        ),
        ("directives/a.yaml", "description:\xa0A\nlevel: 2\n", "no-break space", "plain space"),
        ("directives/a.yaml", "```yaml\n" + FINE + "```\n", "code fence", "remove"),
        ("directives/a.yaml", FINE + "keywords: [\n", "node content", "close the ["),
        ("paths/p.yaml", "steps: [ok.yaml]\n", "no directive", "`ok`"),
        ("paths/p.yaml", "steps:\n  - ok\n    required: false\n", "bare name", "- directive: NAME"),
        (
            "paths/p.yaml",
            "steps: [{directive: ok, branches: [{when: a, then: end}]}]\n",
            "`then`",
            "`next`",
        ),
        ("paths/p.yaml", "steps: []\n", "`steps` is empty", "the steps"),
        ("paths/p.yaml", "steps: [{id: end, directive: ok}]\n", "reserved", "next_on_success: end"),
        (
            "paths/p.yaml",
            "steps: [{directive: ok, required: no}]\n",
            "true or false",
            "write true or false",
        ),
        (".syncd.yaml", "format: 2\nnew_key: 1\n", "format 2", "upgrade syncd"),
        (".syncd.yaml", "format: 1\nroot: ../x\n", "leaves the work tree", "inside"),
        (".syncd.yaml", "format: 1\njudge: x\n", "no model `x`", "`models`"),
        (".syncd.yaml", "format: 1\nmodels: {m: {api: openai}}\n", "needs `model`", "or `command`"),
    ],
)
def test_one_mistake_gives_one_error_with_its_remedy(repo, file, text, message, hint):
    repo.write({"directives/ok.yaml": FINE, file: text, "x.md": "Text"})
    (only,) = repo.diagnostics()
    assert only["file"] == file
    assert only["severity"] == "error"
    assert message in only["message"]
    assert hint in only["hint"]
    assert only["excerpt"] or not text


@pytest.mark.parametrize(
    ("file", "text", "hint"),
    [
        ("directives/a.yaml", "description: Fix issue #12 now\n", "quote the whole text"),
        ("directives/a.yaml", FINE + "requires_state: {n: '> 0'}\n", "n: {gt: 0}"),
        (".syncd.yaml", "format: 1\nroot: instructons\n", "check this name"),
    ],
)
def test_a_likely_mistake_is_a_warning(repo, file, text, hint):
    repo.write({file: text})
    (warning,) = repo.syncd("check")["diagnostics"]
    assert hint in warning["hint"]


def test_a_hash_in_a_comment_or_a_block_of_text_is_no_mistake(repo):
    text = "description: Fine # A comment\ninstructions: |\n  issue: see #12\n"
    repo.write({"directives/a.yaml": text})
    assert repo.syncd("check")["diagnostics"] == []


def test_a_default_of_type_string_keeps_its_spelling(repo):
    text = "reports_state: {s: {type: string, default: 007}, n: {type: number, default: 007}}\n"
    repo.commit({"directives/a.yaml": FINE + text})
    reports = repo.syncd("show", "a")["definition"]["reports_state"]
    assert [report["default"] for report in reports.values()] == ["007", 7]


NAMESAKES = {
    "directives/a.yaml": FINE,
    "directives/helpers/a.yaml": FINE,
    "paths/a.yaml": "steps: [a]\n",
}


def test_definitions_of_different_kinds_may_share_a_name(repo):
    repo.write(NAMESAKES)
    assert repo.diagnostics() == []


def test_definitions_of_one_kind_may_not_share_a_name(repo):
    repo.write(NAMESAKES)
    repo.run("check")  # Fills the cache.
    repo.write({"directives/deep/er/a.yml": FINE})
    assert [(file, code) for file, _, _, code in places(repo)] == [
        ("directives/a.yaml", "duplicate-name"),
        ("directives/deep/er/a.yml", "duplicate-name"),
    ]


def test_a_parent_cycle_is_shown_in_full_on_its_members_alone(repo):
    for name, parent in {"a": "b", "b": "c", "c": "a", "d": "a"}.items():
        repo.write({f"directives/{name}.yaml": f"{FINE}parent: {parent}\n"})
    cycles = [diagnostic["message"].partition(": ")[2] for diagnostic in repo.diagnostics()]
    assert cycles == ["a -> b -> c -> a", "b -> c -> a -> b", "c -> a -> b -> c"]


def test_user_definitions_may_refer_to_core_ones_but_not_the_other_way(repo):
    repo.write(
        {
            "directives/core.yaml": FINE,
            "directives/user/mine.yaml": FINE + "parent: core\n",
            "paths/user/own.yaml": "steps: [core, mine]\n",
            "paths/shared.yaml": "steps: [core, mine]\n",
        }
    )
    assert places(repo) == [("paths/shared.yaml", 1, 15, "unknown-reference")]


def test_the_configuration_decides_which_files_are_read(repo):
    repo.write(
        {
            ".syncd.yaml": """
                format: 1
                root: ./agent/
                ignore: ['**/fixtures', agent/paths/x.yaml, paths/y.*]
            """,
            ".gitignore": "scratch.yaml\n",
            "agent/directives/a.yaml": FINE,
        }
    )
    unread = [
        "directives/b.yaml",
        "agent/directives/fixtures/c.yaml",
        "agent/paths/x.yaml",
        "agent/paths/y.yml",
        "agent/paths/.#z.yaml",
        "agent/paths/scratch.yaml",
    ]
    repo.write(dict.fromkeys(unread, "not: [ours"))
    assert repo.syncd("check")["checked"]["directive"] == 1


@pytest.mark.parametrize("where", [(), ("--staged",), ("--rev", "HEAD")])
def test_links_are_followed_inside_the_repository_only(repo, tmp_path, where):
    (tmp_path / "secret.md").write_text("Secret")
    repo.write(
        {
            "docs/real.md": "Real",
            "docs/real.yaml": FINE + "instructions_file: linked/real.md\n",
            "directives/out.yaml": FINE + "instructions_file: outside/secret.md\n",
        }
    )
    os.symlink("docs", repo.path / "linked")
    os.symlink("..", repo.path / "outside")
    os.symlink("../docs/real.yaml", repo.path / "directives/in.yaml")
    os.symlink(tmp_path / "secret.md", repo.path / "directives/away.yaml")
    os.symlink("loop.yaml", repo.path / "directives/loop.yaml")
    repo.git("add", "-A")
    if "--rev" in where:
        repo.commit()
    assert faulty_files(repo, *where) == [
        f"directives/{name}.yaml" for name in ("away", "loop", "out")
    ]
    assert repo.syncd("show", "in", "--worktree")["definition"]["instructions"] == "Real"


def test_a_file_name_that_is_not_utf8_spoils_only_its_own_file(repo):
    repo.commit({"directives/ok.yaml": FINE, os.fsdecode(b"directives/caf\xe9.yaml"): FINE})
    assert faulty_files(repo, "--rev", "HEAD") == ["directives/caf?.yaml"]
    assert repo.column("select name from directives") == ["ok"]


def test_a_revision_is_checked_as_it_was(repo):
    broken = repo.commit({"directives/a.yaml": "level: 1\n"})
    repo.commit({"directives/a.yaml": FINE})
    assert len(repo.diagnostics("--rev", broken)) == 1
    assert repo.diagnostics("--rev", "HEAD") == []


def test_an_option_is_not_taken_for_a_revision(repo):
    assert repo.refused("check", "--rev", "--all", code=2)["code"] == "unknown-revision"
