"""Opt-in, against a real Gitea or Forgejo. Each test makes a repository there, and deletes it."""

import os
import uuid
from html.parser import HTMLParser

import httpx
import pytest

from syncd.proposals.merge_requests import open_request, request_state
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
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def api(repo, monkeypatch):
    name = f"syncd-{uuid.uuid4().hex[:12]}"
    headers = {"authorization": f"token {TOKEN}"}
    with httpx.Client(
        base_url=f"{URL}/api/v1/repos/{USER}/{name}", headers=headers, trust_env=False
    ) as client:
        client.post(
            f"{URL}/api/v1/user/repos", json={"name": name, "private": True}
        ).raise_for_status()
        client.page = f"{URL}/{USER}/{name}"
        repo.git("config", "--global", f"http.{URL}/.extraHeader", f"Authorization: token {TOKEN}")
        repo.git("remote", "add", "origin", f"{client.page}.git")
        for variable, value in {
            "FORGE": "gitea",
            "FORGE_URL": URL,
            "FORGE_TOKEN": TOKEN,
            "TRUST": "all",
        }.items():
            monkeypatch.setenv(f"SYNCD_{variable}", value)
        yield client
        client.delete(f"{URL}/api/v1/repos/{USER}/{name}")


def rendered(api, markdown):
    wanted = {"Text": markdown, "Mode": "comment", "Context": api.page}
    return Page(api.post(f"{URL}/api/v1/markup", json=wanted).raise_for_status().text)


def definitions(instructions, prompt="Hello.", assertion="kind"):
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


def opened(repo, api, before, after):
    push(repo, before)
    eventually(lambda: api.get("branches/main").is_success)
    repo.git("switch", "-q", "-c", "topic/one")
    push(repo, after)
    eventually(lambda: api.get("branches/topic/one").is_success)
    assert call(request_state, repo, "topic/one")["state"] == "none"
    return call(open_request, repo, "topic/one", "main", "Be brief", "As discussed.")


def test_a_request_is_reviewed_and_its_results_outlive_a_squash(hooked, api, tmp_path):
    request = opened(hooked, api, definitions("Be kind."), definitions("Be brief."))
    assert call(open_request, hooked, "topic/one", "main", "Again", "") == request | {
        "action": "found"
    }
    first = hooked.syncd("review", "main", "--comment", code=1)
    assert (first["verdict"], first["comment"]["action"]) == ("worse", "created")
    assert hooked.syncd("review", "main", "--comment", code=1)["comment"]["action"] == "unchanged"

    push(hooked, definitions("Be brief and kind."))
    second = hooked.syncd("review", "main", "--comment")
    assert (second["stale"], second["comment"]) == ([], first["comment"] | {"action": "updated"})
    [comment] = api.get("issues/1/comments").json()
    assert "and kind" in comment["body"]

    eventually(lambda: api.get("pulls/1").json()["head"]["sha"] == second["head"])
    squash = {"Do": "squash", "delete_branch_after_merge": True}
    eventually(lambda: api.post("pulls/1/merge", json=squash).is_success)
    assert call(request_state, hooked, "topic/one")["state"] == "merged"
    hooked.git("clone", "-q", f"{api.page}.git", tmp_path / "fresh")
    fresh = Repo(tmp_path / "fresh")
    assert fresh.try_git("cat-file", "-e", second["head"]).code != 0
    assert "and kind" in fresh.git("show", "HEAD:directives/reply.yaml")
    assert [one["stale"] for one in fresh.syncd("eval", "--dry-run")["suites"]] == [[]]


@pytest.mark.parametrize("lead", ["", "` ", "\n```\n", "\n\n</details>\n\n", " | "])
def test_markup_and_mentions_stay_text_in_the_comment(hooked, api, lead):
    text = f"{lead}<script>boom()</script> @{USER} #1 **boom** [boom](/boom) <img src=boom> http://boom.invalid"
    after = definitions(f"Be brief. {text}", text, f"absent {text}")
    after["paths/new.yaml"] = {"description": text, "steps": ["reply"]}
    opened(hooked, api, definitions("Be kind."), after)
    hooked.syncd("review", "main", "--comment", "--fail-on", "none")
    [comment] = api.get("issues/1/comments").json()
    page = rendered(api, comment["body"])
    assert {"a", "img"} <= {tag for tag, _ in rendered(api, text.partition("</script>")[2]).tags}, (
        "left bare, it is markup"
    )
    assert "<script>boom()</script>" in page.text
    assert "**boom**" in page.text
    assert f"@{USER}" in page.text.replace("\u2060", "")
    assert [(tag, values) for tag, values in page.tags if tag in ("a", "img", "script")] == [], (
        comment["body"]
    )


def test_a_proposal_is_opened_and_seen_merged(repo, api):
    push(repo, {"directives/old.yaml": "description: Old\n"})
    eventually(lambda: api.get("branches/main").is_success)
    repo.write(
        {"directives/user/lights.yaml": {"description": f"Lights off. @{USER} [boom](/boom)"}}
    )
    first, second = (
        repo.syncd("propose", "directives", "-m", "Lights off", "--push") for _ in range(2)
    )
    assert (first["request"]["action"], second["request"]) == (
        "created",
        first["request"] | {"action": "found"},
    )
    [pull] = api.get("pulls").json()
    page = rendered(api, pull["body"])
    assert (pull["title"], "[boom](/boom)" in page.text, "a" in dict(page.tags)) == (
        "Lights off",
        True,
        False,
    )
    assert [one["state"] for one in repo.syncd("propose", "--status")] == ["open"]
    eventually(
        lambda: (
            api.post(
                "pulls/1/merge", json={"Do": "squash", "delete_branch_after_merge": True}
            ).is_success
        )
    )
    assert [(one["state"], one["source"]) for one in repo.syncd("propose", "--status")] == [
        ("merged", "forge")
    ]
