"""How much text each client loads in every conversation, in `status` and in a review."""

import re
from contextlib import closing

import pytest

from syncd.base.location import locate
from syncd.core.definitions.instructions.loading import list_loaded
from syncd.repo.checkout import Checkout
from syncd.storage.git.sources import open_work_tree
from tests.agents.harness.sandbox import CLIENTS


def skill(name, fields=""):
    return f"---\nname: {name}\ndescription: MARK_{name}\n{fields}---\nMARK_body\n"


FILES = {
    "CLAUDE.md": "MARK_claude @docs/h1.md\n\n<!-- MARK_comment -->\n\n`@docs/quoted.md`\n",
    "AGENTS.md": "MARK_agents @docs/tone.md\n",
    "GEMINI.md": "MARK_gemini @docs/h1.md @404.md\n",
    "web/AGENTS.md": "MARK_nested\n",
    "docs/tone.md": "MARK_tone\n",
    "docs/quoted.md": "MARK_quoted\n",
    **{f"docs/h{hop}.md": f"MARK_hop{hop} @h{hop + 1}.md\n" for hop in range(1, 6)},
    "docs/h6.md": "MARK_hop6\n",
    "404.md": "MARK_digit\n",
    ".claude/rules/always.md": "MARK_always\n",
    ".claude/rules/scoped.md": "---\npaths: '*.py'\n---\nMARK_scoped\n",
    ".claude/agents/helper.md": skill("helper"),
    ".claude/commands/ship.md": "---\ndescription: MARK_ship\n---\nMARK_body\n",
    ".claude/skills/open/SKILL.md": skill("open"),
    ".claude/skills/manual/SKILL.md": skill("manual", "disable-model-invocation: true\n"),
    ".agents/skills/shared/SKILL.md": skill("shared"),
    ".github/copilot-instructions.md": "MARK_copilot\n",
}


def measure(repo, *flags):
    return {load["client"]: load["characters"] for load in repo.syncd("status", *flags)["loaded"]}


def test_a_repository_with_no_such_file_has_no_sizes(repo):
    assert measure(repo) == {}


def test_each_client_counts_what_it_reads(repo):
    repo.commit({"AGENTS.md": "@a.md\n", "a.md": "Ten chars.\n"})
    assert measure(repo) == {"claude": 15, "codex": 5, "opencode": 5, "cursor": 5, "copilot": 15}


def test_a_skill_counts_once_by_its_name_and_description(repo):
    repo.write({".agents/skills/k/SKILL.md": skill("k"), ".claude/keep": ""})
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    assert list(measure(repo, "--worktree").values()) == [len("k: MARK_k")] * 6


def test_copilot_loads_identical_files_once(repo):
    repo.commit({"AGENTS.md": "Same", "CLAUDE.md": "Same"})
    assert measure(repo)["copilot"] == 4


def test_codex_stops_at_its_limit(repo):
    repo.commit({"AGENTS.md": "x" * 40_000})
    assert measure(repo)["codex"] == 32_768


def test_a_clients_settings_add_files(repo):
    gemini = {".gemini/settings.json": {"context": {"fileName": ["a.md"]}}}
    repo.commit(gemini | {"opencode.json": {"instructions": ["*.md"]}, "a.md": "Four"})
    assert measure(repo) == {"gemini": 4, "opencode": 4}


def test_status_names_the_largest_files(repo):
    repo.commit({"GEMINI.md": "x" * 1200})
    assert re.search(r"Gemini CLI +1,200  GEMINI.md 1,200", repo.run("status").out)


@pytest.fixture
def grown(repo):
    repo.commit({"CLAUDE.md": "@a.md", "a.md": "Short"})
    repo.git("branch", "base")
    repo.commit({"a.md": "x" * 2005})
    return repo


def test_a_review_has_the_change_in_an_imported_file(grown):
    assert grown.syncd("review", "base")["loaded"][0] == {
        "client": "claude",
        "before": 10,
        "after": 2010,
        "files": [{"file": "a.md", "before": 5, "after": 2005}],
    }


def test_the_change_leaves_the_verdict_alone(grown):
    assert grown.syncd("review", "base")["verdict"] == "clear"


@pytest.mark.parametrize("flags", [(), ("--format", "markdown")])
def test_a_review_shows_the_change(grown, flags):
    assert re.search(r"Claude Code.*2,010.*\+2,000", grown.run("review", "base", *flags).out)


@pytest.mark.parametrize("client", CLIENTS)
def test_what_is_counted_is_what_the_real_client_sends(repo, sandbox, client):
    repo.commit(FILES)
    sandbox.ask(client, "Hello")
    with closing(Checkout(locate(str(repo.path)))) as checkout:
        loaded = list_loaded(open_work_tree(checkout.store), client)
    # Codex lists no descriptions for a model whose context it takes to be small.
    counted = [each for each in loaded if client != "codex" or each.part == "text"]
    marks = set(re.findall(r"MARK_\w+", " ".join(each.text for each in counted)))
    assert set(re.findall(r"MARK_\w+", str(sandbox.model.requests))) == marks
    if client in ("claude", "codex"):
        assert [each for each in counted if not sandbox.model.was_told(each.text)] == []
