import os

import pytest

FINE = "description: Fine\n"


def found(repo, *arguments):
    return [
        (one["file"], one["line"], one["column"], one["code"])
        for one in repo.diagnostics(*arguments)
    ]


def test_every_error_is_reported_in_one_run(repo):
    repo.write(
        {
            "directives/a.yaml": "description: A\ninstrucions: x\nlevel: high\nrequires_state: x = 3\nparent: nobody\n",
            "directives/b.yaml": "description: B\ndescription: Again\n",
            "directives/c.yaml": "description: C: D\n",
            "paths/p.yaml": "steps:\n  - a\n  - {directive: gone, next_on_failure: nowhere}\n  - a\n",
        }
    )
    assert found(repo) == [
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
    assert repo.diagnostics() == repo.diagnostics(), "the second run comes from the cache"


def test_a_diagnostic_has_a_caret_and_a_hint(repo):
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
    assert (only["file"], only["severity"]) == (file, "error")
    assert message in only["message"]
    assert hint in only["hint"]
    assert only["excerpt"] or not text


@pytest.mark.parametrize(
    ("files", "hints"),
    [
        ({"directives/a.yaml": "description: Fix issue #12 now\n"}, ["quote the whole text"]),
        (
            {
                "directives/a.yaml": "description: Fine # A comment\ninstructions: |\n  issue: see #12\n"
            },
            [],
        ),
        ({"directives/a.yaml": FINE + "requires_state: {n: '> 0'}\n"}, ["n: {gt: 0}"]),
        ({".syncd.yaml": "format: 1\nroot: instructons\n"}, ["check this name"]),
    ],
)
def test_a_likely_mistake_is_a_warning(repo, files, hints):
    repo.write(files)
    found = repo.syncd("check")["diagnostics"]
    assert [hint in one["hint"] for one, hint in zip(found, hints, strict=True)] == [True] * len(
        hints
    )


def test_a_default_of_type_string_keeps_its_spelling(repo):
    text = "reports_state: {s: {type: string, default: 007}, n: {type: number, default: 007}}\n"
    repo.commit({"directives/a.yaml": FINE + text})
    assert [
        one["default"] for one in repo.syncd("show", "a")["definition"]["reports_state"].values()
    ] == ["007", 7]


def test_names_are_unique_within_a_kind_only(repo):
    repo.write(
        {
            "directives/a.yaml": FINE,
            "directives/helpers/a.yaml": FINE,
            "paths/a.yaml": "steps: [a]\n",
        }
    )
    assert found(repo) == []
    repo.write({"directives/deep/er/a.yml": FINE})
    assert [(file, code) for file, _, _, code in found(repo)] == [
        ("directives/a.yaml", "duplicate-name"),
        ("directives/deep/er/a.yml", "duplicate-name"),
    ]


def test_a_parent_cycle_is_shown_in_full_and_spares_its_descendants(repo):
    repo.write(
        {
            f"directives/{name}.yaml": f"{FINE}parent: {parent}\n"
            for name, parent in ["ab", "bc", "ca", "da"]
        }
    )
    assert [one["message"].partition(": ")[2] for one in repo.diagnostics()] == [
        "a -> b -> c -> a",
        "b -> c -> a -> b",
        "c -> a -> b -> c",
    ]


def test_user_definitions_may_refer_to_core_ones_but_not_the_other_way(repo):
    repo.write(
        {
            "directives/core.yaml": FINE,
            "directives/user/mine.yaml": FINE + "parent: core\n",
            "paths/user/own.yaml": "steps: [core, mine]\n",
            "paths/shared.yaml": "steps: [core, mine]\n",
        }
    )
    assert found(repo) == [("paths/shared.yaml", 1, 15, "unknown-reference")]


def test_root_and_ignore_decide_which_files_are_read(repo):
    broken = "not: [ours"
    repo.write(
        {
            ".syncd.yaml": "format: 1\nroot: ./agent/\nignore: ['**/fixtures', agent/paths/x.yaml, paths/y.*]\n",
            ".gitignore": "scratch.yaml\n",
            "agent/directives/a.yaml": FINE,
            **dict.fromkeys(
                ["directives/b.yaml", "agent/directives/fixtures/c.yaml", "agent/paths/x.yaml"],
                broken,
            ),
            **dict.fromkeys(
                ["agent/paths/y.yml", "agent/paths/.#z.yaml", "agent/paths/scratch.yaml"], broken
            ),
        }
    )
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
    assert [one[0] for one in found(repo, *where)] == [
        f"directives/{name}.yaml" for name in ("away", "loop", "out")
    ]
    assert repo.syncd("show", "in", "--worktree")["definition"]["instructions"] == "Real"


def test_a_file_name_that_is_not_utf8_is_an_error_and_the_rest_is_served(repo):
    repo.commit({"directives/ok.yaml": FINE, os.fsdecode(b"directives/caf\xe9.yaml"): FINE})
    assert [one[0] for one in found(repo, "--rev", "HEAD")] == ["directives/caf?.yaml"]
    assert repo.column("select name from directives") == ["ok"]


def test_a_revision_is_checked_as_it_was(repo):
    broken = repo.commit({"directives/a.yaml": "level: 1\n"})
    repo.commit({"directives/a.yaml": FINE})
    assert (len(found(repo, "--rev", broken)), found(repo, "--rev", "HEAD")) == (1, [])
    assert repo.refused("check", "--rev", "--all", code=2)["code"] == "unknown-revision"


def test_a_skill_is_a_directive_where_it_lies(repo):
    repo.commit(
        {
            "directives/ads.yaml": "skill: skills/ads\n",
            "paths/p.yaml": "steps: [ads]\n",
            "skills/ads/SKILL.md": "---\nname: ads\ndescription: Use when: ads are wanted\n---\n\nWrite ads.\n",
            "skills/ads/references/tone.md": "Plain.\n",
            "skills/ads/evals/evals.json": "[]",
        }
    )
    assert repo.syncd("start")["directive"] == {
        "name": "ads",
        "description": "Use when: ads are wanted",
        "instructions": "Write ads.\n",
        "skill": "skills/ads",
        "skill_files": ["references/tone.md"],
    }
    assert repo.run("show", "ads", "--file", "references/tone.md").out == "Plain.\n"
    assert repo.refused("show", "ads", "--file", "../../.syncd.yaml")["code"] == "not-found"
    repo.commit({"skills/ads/evals/evals.json": "[1]"})
    assert not repo.syncd("next")["outdated"]
    repo.commit({"skills/ads/references/tone.md": "Loud.\n"})
    tone = ("show", "ads", "--file", "references/tone.md")
    assert (repo.run(*tone).out, repo.run(*tone, "--project", "other").out) == (
        "Plain.\n",
        "Loud.\n",
    )
    assert repo.syncd("next")["outdated"]
