"""Opt-in, against a real Gitea or Forgejo. Each test makes a repository there, and deletes it."""

import os
import re
import uuid
from html.parser import HTMLParser

import httpx
import pytest

from syncd.proposals.merge_requests import fetch_request_state, open_request
from tests.docs import quick_start
from tests.effects.forges.calling import call
from tests.repos import Repo, eventually

URL, USER, TOKEN = (os.environ.get(f"TEST_FORGE_{name}", "") for name in ("URL", "USER", "TOKEN"))
pytestmark = pytest.mark.skipif(
    not (URL and USER and TOKEN), reason="set TEST_FORGE_URL, TEST_FORGE_USER and TEST_FORGE_TOKEN"
)

SUBJECT = {"command": ["sh", "-c", 'cat "$SYNCD_INSTRUCTIONS" -']}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def api(repo, monkeypatch):
    """A client for a new repository on the forge, which is `repo`'s origin."""
    monkeypatch.setenv("SYNCD_FORGE", "gitea")
    monkeypatch.setenv("SYNCD_FORGE_URL", URL)
    monkeypatch.setenv("SYNCD_FORGE_TOKEN", TOKEN)
    monkeypatch.setenv("SYNCD_TRUST", "all")
    name = f"syncd-{uuid.uuid4().hex[:12]}"
    base_url = f"{URL}/api/v1/repos/{USER}/{name}"
    headers = {"authorization": f"token {TOKEN}"}
    with httpx.Client(base_url=base_url, headers=headers, trust_env=False) as client:
        settings = {"name": name, "private": True}
        client.post(f"{URL}/api/v1/user/repos", json=settings).raise_for_status()
        client.page = f"{URL}/{USER}/{name}"
        repo.git("config", "--global", f"http.{URL}/.extraHeader", f"Authorization: token {TOKEN}")
        repo.git("remote", "add", "origin", f"{client.page}.git")
        yield client
        client.delete(base_url)


def render_markdown(api, markdown):
    wanted = {"Text": markdown, "Mode": "comment", "Context": api.page}
    return Page(api.post(f"{URL}/api/v1/markup", json=wanted).raise_for_status().text)


def build_files(instructions, prompt="Hello.", assertion="kind"):
    cases = [{"id": "greets", "prompt": prompt, "assertions": [{"contains": assertion}]}]
    suite = {
        "directives": ["reply"],
        "subject": SUBJECT,
        "deterministic": True,
        "run_on": ["commit"],
        "cases": cases,
    }
    return {
        "directives/reply.yaml": {"description": "Reply.", "instructions": instructions},
        "evals/replies.yaml": suite,
    }


def push(repo, files):
    repo.write(files)
    repo.git("add", "-A")
    repo.git("commit", "-q", "-m", "Change")
    repo.git("push", "-q", "-u", "origin", "HEAD")


def open_topic(repo, api, before, after):
    push(repo, before)
    eventually(lambda: api.get("branches/main").is_success)
    repo.git("switch", "-q", "-c", "topic/one")
    push(repo, after)
    eventually(lambda: api.get("branches/topic/one").is_success)
    assert call(fetch_request_state, repo, "topic/one")["state"] == "none"
    return call(open_request, repo, "topic/one", "main", "Be brief", "As discussed.")


def squash(api):
    settings = {"Do": "squash", "delete_branch_after_merge": True}
    eventually(lambda: api.post("pulls/1/merge", json=settings).is_success)


def review(repo, code=0):
    return repo.syncd("review", "main", "--comment", code=code)


def test_a_request_is_opened_once(repo, api):
    request = open_topic(repo, api, build_files("Be kind."), build_files("Be brief."))
    again = call(open_request, repo, "topic/one", "main", "Again", "")
    assert again == request | {"action": "found"}


def test_a_requests_review_is_kept_current(hooked, api):
    open_topic(hooked, api, build_files("Be kind."), build_files("Be brief."))
    first = review(hooked, code=1)
    assert first["verdict"] == "worse"
    assert first["comment"]["action"] == "created"
    assert review(hooked, code=1)["comment"]["action"] == "unchanged"

    push(hooked, build_files("Be brief and kind."))
    second = review(hooked)
    assert second["stale"] == []
    assert second["comment"] == first["comment"] | {"action": "updated"}
    [comment] = api.get("issues/1/comments").json()
    assert "and kind" in comment["body"]


def test_results_outlive_a_squash(hooked, api, tmp_path):
    open_topic(hooked, api, build_files("Be kind."), build_files("Be brief."))
    push(hooked, build_files("Be brief and kind."))
    head = review(hooked)["head"]
    eventually(lambda: api.get("pulls/1").json()["head"]["sha"] == head)
    squash(api)
    assert call(fetch_request_state, hooked, "topic/one")["state"] == "merged"

    hooked.git("clone", "-q", f"{api.page}.git", tmp_path / "fresh")
    fresh = Repo(tmp_path / "fresh")
    assert fresh.try_git("cat-file", "-e", head).code != 0
    assert "and kind" in fresh.git("show", "HEAD:directives/reply.yaml")
    assert [suite["stale"] for suite in fresh.syncd("eval", "--dry-run")["suites"]] == [[]]


@pytest.mark.parametrize("lead", ["", "` ", "\n```\n", "\n\n</details>\n\n", " | "])
def test_markup_stays_text_in_the_comment(hooked, api, lead):
    markup = f" @{USER} #1 **boom** [boom](/boom) <img src=boom> http://boom.invalid"
    # Left bare, it is markup.
    assert {"a", "img"} <= set(render_markdown(api, markup).tags)

    text = f"{lead}<script>boom()</script>{markup}"
    after = build_files(f"Be brief. {text}", text, f"absent {text}")
    after["paths/new.yaml"] = {"description": text, "steps": ["reply"]}
    open_topic(hooked, api, build_files("Be kind."), after)
    hooked.syncd("review", "main", "--comment", "--fail-on", "none")
    [comment] = api.get("issues/1/comments").json()
    page = render_markdown(api, comment["body"])
    assert "<script>boom()</script>" in page.text
    assert "**boom**" in page.text
    assert f"@{USER}" in page.text.replace("\u2060", "")
    assert [tag for tag in page.tags if tag in ("a", "img", "script")] == [], comment["body"]


def propose(repo):
    return repo.syncd("propose", "directives", "-m", "Lights off", "--push")["request"]


@pytest.fixture
def proposed_request(repo, api):
    push(repo, {"directives/old.yaml": "description: Old\n"})
    eventually(lambda: api.get("branches/main").is_success)
    directive = {"description": f"Lights off. @{USER} [boom](/boom)"}
    repo.write({"directives/user/lights.yaml": directive})
    return propose(repo)


def test_a_proposal_opens_one_request_in_plain_text(repo, api, proposed_request):
    assert proposed_request["action"] == "created"
    assert propose(repo) == proposed_request | {"action": "found"}
    [pull] = api.get("pulls").json()
    page = render_markdown(api, pull["body"])
    assert pull["title"] == "Lights off"
    assert "[boom](/boom)" in page.text
    assert "a" not in page.tags


def test_a_proposal_is_seen_merged(repo, api, proposed_request):
    assert [proposal["state"] for proposal in repo.syncd("propose", "--status")] == ["open"]
    squash(api)
    [proposal] = repo.syncd("propose", "--status")
    assert proposal["state"] == "merged"
    assert proposal["source"] == "forge"


def test_the_quick_start_ends_in_a_comment_with_a_walk_and_results(repo, api, sandbox, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    repo.commit({".syncd.yaml": None} | quick_start.PROJECT_FILES)
    repo.git("push", "-q", "-u", "origin", "main")
    quick_start.script_the_fix(sandbox.model)

    def run_agent(command):
        ran = sandbox.run(*command)
        assert ran.code == 0, ran

    quick_start.follow_up_to_the_review(repo, run_agent)
    request = {"head": "first-fix", "base": "main", "title": "Mend the total"}
    eventually(lambda: api.post("pulls", json=request).is_success)
    repo.syncd(*quick_start.list_commands()[-1][1:])

    [comment] = api.get("issues/1/comments").json()
    unfolded = comment["body"].partition("<details>")[0]
    assert re.search(r"Walk:\*\* fix_bug in \S+ is completed", unfolded)
    assert re.search(r"\| write_fix \| success \|.*\| claude/", unfolded)
    assert "| fix_bug_walks | no results | 100%, 4/4 cases |" in unfolded
