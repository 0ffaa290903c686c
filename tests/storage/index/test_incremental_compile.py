"""After any commits, the index of definitions equals one that was built from nothing."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from syncd.core.definitions.instructions.inclusion import Inclusion
from syncd.storage.index.definitions import compile_incremental
from tests.repos import Repo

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


def choose_any_file(chance):
    """Return the path and the text of a file that may well be broken."""
    name = chance.choice(NAMES)
    other = chance.choice(NAMES)
    word = chance.choice(["alpha", "beta", "gamma"])
    common_keys = [
        "",
        f"keywords: [{word}]",
        "available_when: true",
        "produces_state: {ready: true}",
    ]
    rare_keys = [
        f"parent: {other}",
        f"interactions: [{{directive: {other}}}]",
        f"helpers: [{other}]",
        "instructions_file: docs/text.md",
        "requires_state: ready",
        "broken: [",
    ]
    extra = chance.choice(common_keys * 3 + rare_keys)
    config = chance.choice(["format: 1\n", f"format: 1\nignore: [{name}.yaml]\n", "format: x\n"])
    directive = (f"directives/{name}.yaml", f"description: {word}\n{extra}\n")
    path = (f"paths/{name}.yaml", f"steps: [{other}, {{id: z, directive: {name}}}]\n")
    rare_files = [
        (f"directives/user/{name}.yml", f"description: {word}\n"),
        (f"directives/helpers/{name}.yaml", f"description: {word}\n"),
        ("docs/text.md", word),
        ("README.md", word),
        (".syncd.yaml", config),
    ]
    return chance.choice([directive] * 8 + [path] * 3 + rare_files)


def choose_likely_sound_file(chance):
    """Return a path and a text, or None to delete. Only sound commits are compiled alone."""
    name = chance.choice(NAMES)
    other = chance.choice(NAMES)
    word = chance.choice(["alpha", "beta", "a #gamma"])
    keys = [
        "",
        f"interactions: [{{directive: {other}}}]",
        f"helpers: [{other}]",
        f"parent: {other}",
        f"trigger: {{type: manual}}\nhelpers: [{other}]",
        "produces_state: {ready: true}",
        "instructions_file: text.md",
    ]
    text = f"description: {word}\n{chance.choice(keys)}\n"
    branch = chance.choice(["", ", branches: [{when: ready, next: end}]"])
    user_name = name + chance.choice(["", "u"])
    directive = (f"directives/{name}.yaml", text)
    path = (f"paths/{name}.yaml", f"steps: [{other}, {{id: z, directive: {name}{branch}}}]\n")
    rare_files = [
        (f"paths/c{name}.yaml", f"contracts: [{{id: k, chain: c{other}}}]\n"),
        (f"paths/c{name}.yaml", f"contracts: [{{id: k, directive: {other}}}]\n"),
        (f"directives/helpers/{name}.yaml", f"description: {word}\n"),
        (f"directives/user/{user_name}.yml", text),
        (f"directives/{name}.yaml", None),
        (f"paths/{name}.yaml", None),
    ]
    return chance.choice([directive] * 4 + [path] * 2 + rare_files)


def move_head_at_random(repo, chance):
    tracked = repo.git("ls-files").split()
    files = [file for file in tracked if file.startswith(("directives", "paths", "docs"))]
    action = chance.choice(["commit"] * 4 + ["rename", "delete", "merge", "reset", "checkout"])
    earlier = chance.choice(repo.git("rev-list", "--max-count=5", "HEAD").split())
    if action == "rename" and files:
        old = repo.path / chance.choice(files)
        old.rename(old.with_name(chance.choice(NAMES) + old.suffix))
        repo.commit()
    elif action == "delete" and files:
        repo.commit({chance.choice(files): None})
    elif action == "merge":
        head = repo.git("rev-parse", "HEAD")
        repo.git("checkout", "-q", "--detach", earlier)
        repo.commit(dict([choose_any_file(chance)]))
        if repo.try_git("merge", "-q", "--no-edit", head).code:
            repo.commit()
    elif action == "reset":
        repo.git("reset", "-q", "--hard", earlier)
    elif action == "checkout":
        repo.git("checkout", "-q", "-B", chance.choice(["one", "two"]), earlier)
    else:
        repo.commit(dict(choose_any_file(chance) for _ in range(3)))


def dump_index(repo):
    """Return every row of the index, but no row number, as those follow the order of arrival."""
    [file] = (repo.path / ".git/syncd/index").glob("definitions-*.db")
    with closing(sqlite3.connect(file)) as index:
        tables = index.execute("select name from sqlite_master where type = 'table'").fetchall()
        queries = {
            name: f"select * from {name}" for (name,) in tables if not name.startswith("_search")
        }
        queries["_search"] = "select * from _search"
        queries["_search_instructions"] = "select * from _search_instructions"
        queries["_definitions"] = """
            select d.file, key, kind, document, s.*, i.* from _definitions d
            join _search s on s.rowid = id join _search_instructions i on i.rowid = id"""
        return {name: sorted(index.execute(query), key=repr) for name, query in queries.items()}


def ask_questions(repo):
    return [repo.run("--json", *question) for question in QUESTIONS]


@pytest.mark.parametrize("seed", range(4))
def test_the_daemons_index_equals_a_rebuilt_one_however_head_moves(repo, tmp_path, seed):
    chance = random.Random(seed)
    repo.commit({f"directives/{name}.yaml": "description: alpha\n" for name in NAMES})
    repo.syncd("daemon", "start")
    repo.syncd("next")
    for number in range(25):
        move_head_at_random(repo, chance)
        through_daemon = ask_questions(repo)
        copy = Repo(tmp_path / f"copy-{number}")
        shutil.copytree(repo.path, copy.path, ignore=shutil.ignore_patterns("index", "daemon.*"))
        copy.git("reset", "-q")
        assert ask_questions(copy) == through_daemon
        assert dump_index(copy) == dump_index(repo)
    assert repo.syncd("daemon", "status")["requests"] >= 25 * len(QUESTIONS)


@pytest.fixture
def incremental_outcomes(monkeypatch):
    """Whether each commit could be compiled by itself."""
    outcomes = []
    compile_changes = compile_incremental.compile_changes

    def log_outcome(*arguments):
        outcomes.append(compile_changes(*arguments))
        return outcomes[-1]

    monkeypatch.setattr(compile_incremental, "compile_changes", log_outcome)
    return outcomes


@pytest.mark.parametrize("seed", range(3))
def test_a_commit_that_is_compiled_by_itself_gives_the_index_of_a_rebuild(
    repo, incremental_outcomes, seed
):
    chance = random.Random(seed)
    for name in NAMES:
        repo.write({f"directives/{name}.yaml": "description: alpha\n"})
        repo.write({f"directives/helpers/{name}.yaml": "description: alpha\n"})
    suite = {"subject": {"path": "a"}, "cases": [{"id": "c", "assertions": [{"visits": ["z"]}]}]}
    path = "steps: [{id: z, directive: a}]\n"
    repo.commit({"text.md": "Text", "paths/a.yaml": path, "evals/s.yaml": suite})

    for _ in range(40):
        repo.syncd("list", "paths")
        files = dict(choose_likely_sound_file(chance) for _ in range(chance.randint(1, 2)))
        repo.commit(
            {file: text for file, text in files.items() if text or (repo.path / file).exists()}
        )
        repo.syncd("list", "paths")
        incremental = dump_index(repo)
        shutil.rmtree(repo.path / ".git/syncd/index")
        is_broken = repo.column("select 1 from diagnostics where severity = 'error'")
        assert incremental == dump_index(repo)
        if is_broken:
            repo.git("reset", "-q", "--hard", "HEAD~")
    assert incremental_outcomes.count(True) >= 10


def choose_file_near_included(chance):
    """Return a path and a text, or None to delete, whose names and contents often collide."""
    name = chance.choice(NAMES)
    other = chance.choice([*NAMES, "x-a", "x-agents", "plain", "plain", "plain"])
    text = chance.choice(["one", "two", f"---\nname: {other}\n---\nthree", b"\xe9", None])
    keys = ["", "", f"parent: {other}", f"instructions_file: x/{name}.md"]
    directive = f"description: {name}\n{chance.choice(keys)}\n"
    files = [
        (f"{chance.choice('xy')}/{name}.md", text),
        (f"{chance.choice('xy')}/AGENTS.md", text),
        (f"directives/{name}.yaml", chance.choice([directive, None])),
        (f"directives/own_{name}.yaml", directive),
        (f"paths/{name}.yaml", chance.choice([f"steps: [{other}]\n"] * 3 + [None])),
        (f"src/{name}/code.py", text),
    ]
    return chance.choice(files)


@pytest.mark.parametrize("seed", range(3))
def test_commits_around_included_files_give_the_index_of_a_rebuild(
    repo, incremental_outcomes, seed
):
    chance = random.Random(seed)
    repo.write({"directives/plain.yaml": "description: alpha\n", "top.md": "Top"})
    repo.commit({".syncd.yaml": "format: 1\ninclude: ['*.md']\n"})
    for _ in range(50):
        repo.syncd("list", "paths")
        file, text = choose_file_near_included(chance)
        repo.commit({file: text} if text or (repo.path / file).exists() else {})
        repo.syncd("list", "paths")
        incremental = dump_index(repo)
        shutil.rmtree(repo.path / ".git/syncd/index")
        is_broken = repo.column("select 1 from diagnostics where severity = 'error'")
        assert incremental == dump_index(repo)
        if is_broken:
            repo.git("reset", "-q", "--hard", "HEAD~")
    assert True in incremental_outcomes


def test_a_commit_searches_only_the_folders_that_it_changed(repo, monkeypatch):
    repo.write({f"{folder}/deep/code.py": folder for folder in NAMES})
    repo.commit({".syncd.yaml": "format: 1\ninclude: ['**/AGENTS.md']\n", "AGENTS.md": "Top"})
    repo.syncd("list", "directives")
    seen = []

    def enter(_, folder):
        seen.append(folder)
        return True

    monkeypatch.setattr(Inclusion, "may_include_under", enter)
    repo.commit({"a/deep/code.py": "changed"})
    repo.syncd("list", "directives")
    repo.syncd("check", "--staged")
    assert [folder for folder in seen if "/" in folder] == ["a/deep"]
