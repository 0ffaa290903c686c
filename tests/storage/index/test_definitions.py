import random
import shutil
import sqlite3

import pytest

from syncd.storage.index.definitions import compile_incremental as patching
from tests.repos import eventually

NAMES = "abcde"
QUESTIONS = [
    ("list", "directives"),
    ("list", "paths"),
    ("find", "alpha"),
    ("find", "beta gamma"),
    ("show", "directive:a"),
    ("next",),
    ("next", "--from", "b"),
    ("log", "directive:c"),
]


def random_file(chance):
    name, other = chance.choice(NAMES), chance.choice(NAMES)
    word = chance.choice(["alpha", "beta", "gamma"])
    extra = chance.choice(
        [
            *["", f"keywords: [{word}]", "available_when: true", "produces_state: {ready: true}"]
            * 3,
            *(f"parent: {other}", f"interactions: [{{directive: {other}}}]", f"helpers: [{other}]"),
            *("instructions_file: docs/text.md", "requires_state: ready", "broken: ["),
        ]
    )
    return chance.choice(
        [
            *[(f"directives/{name}.yaml", f"description: {word}\n{extra}\n")] * 8,
            *[(f"paths/{name}.yaml", f"steps: [{other}, {{id: z, directive: {name}}}]\n")] * 3,
            (f"directives/user/{name}.yml", f"description: {word}\n"),
            (f"directives/helpers/{name}.yaml", f"description: {word}\n"),
            ("docs/text.md", word),
            ("README.md", word),
            (
                ".syncd.yaml",
                chance.choice(
                    ["format: 1\n", f"format: 1\nignore: [{name}.yaml]\n", "format: x\n"]
                ),
            ),
        ]
    )


def random_change(repo, chance):
    files = [
        file
        for file in repo.git("ls-files").split()
        if file.startswith(("directives", "paths", "docs"))
    ]
    action = chance.choice(["commit"] * 4 + ["rename", "delete", "merge", "reset", "checkout"])
    earlier = chance.choice(repo.git("rev-list", "--max-count=5", "HEAD").split())
    if action == "rename" and files:
        old = repo.path / chance.choice(files)
        old.rename(old.with_name(chance.choice(NAMES) + old.suffix))
        repo.commit()
    elif action == "delete" and files:
        repo.commit({chance.choice(files): None})
    elif action == "merge":
        here = repo.git("rev-parse", "HEAD")
        repo.git("checkout", "-q", "--detach", earlier)
        repo.commit(dict([random_file(chance)]))
        if repo.try_git("merge", "-q", "--no-edit", here).code:
            repo.commit()
    elif action == "reset":
        repo.git("reset", "-q", "--hard", earlier)
    elif action == "checkout":
        repo.git("checkout", "-q", "-B", chance.choice(["one", "two"]), earlier)
    else:
        repo.commit(dict(random_file(chance) for _ in range(3)))


def contents(repo):
    """Every row of the index. Row numbers are private, and depend on the order of arrival."""
    (file,) = (repo.path / ".git/syncd/index").glob("definitions-*.db")
    connection = sqlite3.connect(file)
    names = [
        row[0] for row in connection.execute("select name from sqlite_master where type = 'table'")
    ]
    queries = {name: f"select * from {name}" for name in names if not name.startswith("_search")}
    queries["_definitions"] = (
        "select d.file, key, kind, document, s.* from _definitions d join _search s on s.rowid = id"
    )
    queries["_search"] = "select * from _search"
    rows = {name: sorted(connection.execute(query), key=repr) for name, query in queries.items()}
    connection.close()
    return rows


@pytest.mark.parametrize("seed", range(4))
def test_an_incremental_index_equals_a_rebuilt_one_with_and_without_the_daemon(
    repo, tmp_path, monkeypatch, seed
):
    chance = random.Random(seed)
    repo.commit({f"directives/{name}.yaml": "description: alpha\n" for name in NAMES})
    repo.syncd("daemon", "start")
    repo.syncd("next")
    for number in range(25):
        random_change(repo, chance)
        through_daemon = [repo.run("--json", *question) for question in QUESTIONS]
        copy = type(repo)(tmp_path / f"copy-{number}")
        shutil.copytree(repo.path, copy.path, ignore=shutil.ignore_patterns("index", "daemon.*"))
        copy.git("reset", "-q")
        assert [copy.run("--json", *question) for question in QUESTIONS] == through_daemon
        assert contents(copy) == contents(repo)
    assert repo.syncd("daemon", "status")["requests"] >= 25 * len(QUESTIONS)


def sound_file(chance):
    """Mostly with no error, as only then is a commit compiled by itself."""
    name, other, word = (
        chance.choice(NAMES),
        chance.choice(NAMES),
        chance.choice(["alpha", "beta", "a #gamma"]),
    )
    extra = chance.choice(
        [
            *(
                "",
                f"interactions: [{{directive: {other}}}]",
                f"helpers: [{other}]",
                f"parent: {other}",
            ),
            *(
                f"trigger: {{type: manual}}\nhelpers: [{other}]",
                "produces_state: {ready: true}",
                "instructions_file: text.md",
            ),
        ]
    )
    branch = chance.choice(["", ", branches: [{when: ready, next: end}]"])
    return chance.choice(
        [
            *[(f"directives/{name}.yaml", f"description: {word}\n{extra}\n")] * 4,
            *[(f"paths/{name}.yaml", f"steps: [{other}, {{id: z, directive: {name}{branch}}}]\n")]
            * 2,
            (f"paths/c{name}.yaml", f"contracts: [{{id: k, chain: c{other}}}]\n"),
            (f"paths/c{name}.yaml", f"contracts: [{{id: k, directive: {other}}}]\n"),
            (f"directives/helpers/{name}.yaml", f"description: {word}\n"),
            (
                f"directives/user/{name}{chance.choice(['', 'u'])}.yml",
                f"description: {word}\n{extra}\n",
            ),
            (f"directives/{name}.yaml", None),
            (f"paths/{name}.yaml", None),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_commit_that_is_compiled_by_itself_gives_the_index_of_a_rebuild(repo, monkeypatch, seed):
    chance, patched, patch = random.Random(seed), [], patching.compile_changes
    monkeypatch.setattr(
        patching, "compile_changes", lambda *given: patched.append(patch(*given)) or patched[-1]
    )
    suite = {"subject": {"path": "a"}, "cases": [{"id": "c", "assertions": [{"visits": ["z"]}]}]}
    repo.write(
        {
            f"directives/{folder}{name}.yaml": "description: alpha\n"
            for name in NAMES
            for folder in ("", "helpers/")
        }
    )
    repo.commit(
        {
            "text.md": "Text",
            "paths/a.yaml": "steps: [{id: z, directive: a}]\n",
            "evals/s.yaml": suite,
        }
    )
    for _ in range(40):
        repo.syncd("list", "paths")
        files = dict(sound_file(chance) for _ in range(chance.randint(1, 2)))
        repo.commit(
            {file: text for file, text in files.items() if text or (repo.path / file).exists()}
        )
        repo.syncd("list", "paths")
        incremental = contents(repo)
        shutil.rmtree(repo.path / ".git/syncd/index")
        is_broken = repo.column("select 1 from diagnostics where severity = 'error'")
        assert incremental == contents(repo)
        if is_broken:
            repo.git("reset", "-q", "--hard", "HEAD~")
    assert patched.count(True) >= 10


def test_a_broken_file_is_reported_and_all_else_is_served(hooked):
    hooked.commit(
        {
            "directives/good.yaml": "description: Good\ninteractions: [{directive: bad}]\n",
            "directives/bad.yaml": "description: [\n",
            "paths/fine.yaml": "steps: [good]\n",
            "paths/hurt.yaml": "steps: [good, bad]\n",
        }
    )
    ran = hooked.run("list", "paths")
    assert ran.out.split() == ["name", "description", "fine"]
    assert "directives/bad.yaml" in ran.err
    assert hooked.syncd("sql", "select file, code from diagnostics") == [
        {"file": "directives/bad.yaml", "code": "yaml-syntax"}
    ]
    assert hooked.syncd("status")["index"]["left_out"] == ["directives/bad.yaml", "paths/hurt.yaml"]
    assert "it uses the directive `bad`" in hooked.refused("start", "hurt")["message"]
    assert hooked.syncd("next", "--from", "good")["options"] == []
    reply = hooked.syncd("start")
    assert reply["step"] == "good"
    assert "directives/bad.yaml" in reply["warnings"][0]
    hooked.commit({"directives/bad.yaml": "description: Mended\n"})
    assert hooked.run("list", "paths").err == ""


def test_a_broken_config_keeps_its_sound_settings(repo):
    repo.commit(
        {
            ".syncd.yaml": "format: 1\nroot: agent\ntypo: 1\n",
            "agent/directives/a.yaml": "description: A\n",
        }
    )
    assert repo.column("select name from directives") == ["a"]


@pytest.mark.parametrize("with_daemon", [False, True])
@pytest.mark.parametrize("harm", ["delete", "overwrite"])
def test_an_index_that_is_deleted_or_damaged_is_rebuilt(repo, harm, with_daemon):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    before = repo.syncd("start")
    if with_daemon:
        repo.syncd("daemon", "start")
        eventually(lambda: any(repo.syncd("daemon", "status")["worktrees"].values()))
    for file in (repo.path / ".git/syncd/index").glob("*.db"):
        file.unlink()
        if harm == "overwrite":
            file.write_bytes(b"not a database" * 1000)
    assert repo.syncd("next") == before
    assert repo.column("select count(*) from records") == [1]
    assert repo.syncd("check")["errors"] == 0


def test_questions_are_answered_from_head_with_a_note_when_the_work_tree_differs(repo):
    repo.commit({"directives/a.yaml": "description: A\ninstructions_file: a.md\n", "a.md": "Old"})
    repo.write({"notes.txt": "Unrelated", "directives/README.md": "Unrelated"})
    assert repo.run("show", "a").err == ""
    repo.write({"a.md": "New"})
    ran = repo.run("show", "a")
    assert "instructions: Old" in ran.out
    assert "the work tree differs in a.md" in ran.err
    assert repo.run("show", "a", "--worktree")[1:] == (ran.out.replace("Old", "New"), "")
    repo.write({"directives/b.yaml": "description: B\n"})
    assert "directives/b.yaml" in repo.run("show", "b").err
    assert repo.syncd("sql", "select count(*) n from directives", "--worktree") == [{"n": 2}]


def test_before_the_first_commit_there_is_nothing_and_a_way_forward(bare_repo):
    assert "syncd init" in bare_repo.run("list", "paths").err
    assert bare_repo.refused("check")["code"] == "not-initialised"
    bare_repo.syncd("init")
    assert "commit it" in bare_repo.run("list", "paths").err
    assert bare_repo.syncd("state", "set", "a=1")["state"] == {"a": 1}
