"""For any mix of files, links and clients, one export is enough, and it can be undone."""

import random

import pytest

from tests.repo.export.exporting import ALL, EVERYTHING, export, read_all, set_up

FILES = EVERYTHING | {
    "AGENTS.md": "Be kind. See [the app](api/app.py).\n",
    "AGENTS.override.md": "Be curt.\n",
    "CLAUDE.md": "@AGENTS.md\nBe brief.\n",
    "GEMINI.md": b"Be calm.\r\n",
    "api/AGENTS.md": "Nested.\n",
    "api/CLAUDE.md": "Nested too. @../AGENTS.md\n",
    ".claude/rules/long.md": "A long rule.\n" * 2400,
    ".claude/rules/style.md": "---\npaths: [api/**]\n---\nAnother style.\n",
    ".gemini/settings.json": {"context": {"fileName": ["AGENTS.md"]}},
    ".gemini/commands/ask.toml": 'prompt = "Ask {{args}}"\n',
    ".github/copilot-instructions.md": "Be quick.\n",
}
LINKS = {
    "CLAUDE.md": "AGENTS.md",
    "GEMINI.md": "AGENTS.md",
    "api/AGENTS.md": "CLAUDE.md",
    ".claude/skills": "../.agents/skills",
    ".opencode/commands": "../.claude/commands",
}


@pytest.mark.parametrize("seed", range(12))
def test_an_export_settles_at_once_and_leaves_no_trace(repo, seed):
    chance = random.Random(seed)
    files = {name: content for name, content in FILES.items() if chance.random() < 0.6}
    set_up(repo, files | {"directives/first.yaml": FILES["directives/first.yaml"]}, [])
    for link, target in LINKS.items():
        if link not in files and chance.random() < 0.4:
            (repo.path / link).parent.mkdir(exist_ok=True)
            (repo.path / link).symlink_to(target)
    before = read_all(repo)
    clients = chance.sample(ALL, chance.randint(1, len(ALL)))

    assert export(repo, *clients)["drifted"] == []
    repo.commit()
    assert export(repo, *clients, check=True)["drifted"] == []
    export(repo)
    assert read_all(repo) == before
