"""`check --staged` validates a part of the definitions, and must say what a whole check would."""

import random

import pytest

from syncd.repo import check

DIRECTIVES = [f"d{number}" for number in range(8)]
PATHS = ["p0", "p1", "p2"]
CONFIGS = {
    "plain": {"format": 1},
    "include": {"format": 1, "include": ["AGENTS.md", ".claude/skills/"]},
    "require": {"format": 1, "require": [{"files": ["src/"], "paths": ["p0"]}]},
}
SKILL = "---\nname: NAME\ndescription: Do it.\n---\nRead [this](../../../src/a.py).\n"


@pytest.fixture
def parts(monkeypatch):
    """What each attempt at a part gave."""
    found = []
    check_part = check.check_part

    def record(*arguments):
        found.append(check_part(*arguments))
        return found[-1]

    monkeypatch.setattr(check, "check_part", record)
    return found


def make_directive(chance):
    extras = [
        {"parent": chance.choice(DIRECTIVES)},
        {"interactions": [{"directive": chance.choice([*DIRECTIVES, "tidy"])}]},
        {"produces_state": {"ready": True}},
        {"requires_state": {"ready": True}},
        {"reports_state": {"again": {"type": "boolean", "default": False}}},
        {"applies_to": [chance.choice(["src/*.py", "lib/*.py"])]},
        {"instructions_file": "notes.md"},
        {"helpers": ["h"]},
    ]
    return {"description": f"Version {chance.random()}."} | chance.choice(extras)


def make_path(chance):
    names = chance.sample([*DIRECTIVES, "tidy"], 2)
    steps = [{"directive": name} for name in names]
    if chance.random() < 0.5:
        steps[1]["branches"] = [{"when": "again", "next": names[0]}]
    if chance.random() < 0.3:
        steps.append({"path": chance.choice(PATHS)})
    return {"description": "A path.", "steps": steps}


def make_change(chance, repo):
    """One edit, addition, deletion or rename."""
    files = repo.git("ls-files", "directives", "paths", "src").split()
    file = chance.choice(files)
    name = chance.choice([*DIRECTIVES, "spare", "tidy"])
    renamed = f"{file.rpartition('/')[0]}/{chance.choice(['moved/', 'x'])}{file.rpartition('/')[2]}"
    changes = [
        *[{f"directives/{name}.yaml": make_directive(chance)}] * 3,
        *[{f"paths/{chance.choice([*PATHS, 'p3'])}.yaml": make_path(chance)}] * 2,
        {f"directives/user/{chance.choice(['mine', name])}.yaml": make_directive(chance)},
        {"directives/loose.yaml": "description: Fix issue #12\n"},
        {"directives/helpers/h.yaml": {"description": f"Helps {chance.random()}."}},
        *[{file: None}] * 2,
        *[{file: None, renamed: (repo.path / file).read_bytes()}] * 2,
        {chance.choice(["src/a.py", "lib/b.py"]): f"# {chance.random()}\n"},
        {"notes.md": f"See [it]({chance.choice(['src/a.py', 'gone.md'])}).\n"},
        {".claude/skills/other/SKILL.md": SKILL.replace("NAME", chance.choice(["tidy", "d1"]))},
    ]
    return chance.choice(changes)


def commit_library(repo, config):
    files = {f"directives/{name}.yaml": {"description": "Do it."} for name in DIRECTIVES}
    for name, step in zip(PATHS, DIRECTIVES, strict=False):
        files[f"paths/{name}.yaml"] = {"description": "A path.", "steps": [step]}
    files |= {
        ".syncd.yaml": config,
        ".claude/skills/tidy/SKILL.md": SKILL.replace("NAME", "tidy"),
        "AGENTS.md": "Be brief.\n",
        "directives/helpers/h.yaml": {"description": "Helps."},
        "evals/s.yaml": {"directives": ["d0"], "cases": [{"id": "a", "prompt": "Go."}]},
        "notes.md": "Notes.\n",
        "src/a.py": "pass\n",
    }
    repo.commit(files)
    repo.syncd("list", "paths")


@pytest.mark.parametrize("config", CONFIGS)
def test_a_part_finds_what_the_whole_does(repo, parts, monkeypatch, config):
    chance = random.Random(config)
    commit_library(repo, CONFIGS[config])
    for _ in range(30):
        change = make_change(chance, repo)
        repo.write(change)
        repo.git("add", "-A")

        found = repo.run("check", "--staged", "--json")
        with monkeypatch.context() as patch:
            patch.setattr(check, "check_part", lambda *_: None)
            assert found == repo.run("check", "--staged", "--json"), change

        if found.code == 0:
            repo.commit()
        else:
            repo.git("reset", "-q", "--hard")
    assert sum(part is not None for part in parts) >= 5


def test_an_edit_leaves_unread_what_does_not_use_it(repo, parts):
    commit_library(repo, CONFIGS["plain"])
    repo.write({"directives/d1.yaml": {"description": "Do it well."}})
    repo.git("add", "-A")

    assert repo.syncd("check", "--staged")["checked"]["directive"] == len(DIRECTIVES)
    assert {entry.name for entry in parts[0].catalog.entries} == {"d1", "p1", "s", "d0"}
