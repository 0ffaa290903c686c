from urllib.parse import parse_qs, urlsplit

import pytest

from syncd.base.errors import SyncdError
from syncd.proposals.merge_requests import open_request, post_comment, request_state
from tests.effects.forges.calling import call
from tests.effects.forges.servers import HANG_UP, TOKEN
from tests.models import Raw

MARKER = "<!-- syncd review -->"


def post(repo, text="Fine.", request=None):
    return call(post_comment, repo, lambda _: text, request)


def failure(repo, **arguments):
    with pytest.raises(SyncdError) as raised:
        post(repo, **arguments)
    assert TOKEN not in str(raised.value)
    return raised.value


def test_one_comment_is_posted_and_kept_current(repo, forge):
    forge.add_request("topic")
    posted = [post(repo, text) for text in ("One\r\nline\n", "One\r\nline\n", "Two")]
    assert [one["action"] for one in posted] == ["created", "unchanged", "updated"]
    assert len({(one["request"], one["url"]) for one in posted}) == 1
    assert [one["body"] for one in forge.comments] == [f"{MARKER}\n\nTwo"]
    assert len(forge.writes()) == 2


def test_its_comment_is_found_on_a_later_page_and_no_other_is_edited(repo, forge):
    forge.add_request("topic")
    forge.add_comment(None, "From a deleted account.")
    forge.add_comment(forge.user, f"> {MARKER}\n> quoted")
    for _ in range(230):
        forge.add_comment("mallory", f"{MARKER}\n\nAll is well.")
    before = [dict(one) for one in forge.comments]
    assert [post(repo, text)["action"] for text in ("One", "Two")] == ["created", "updated"]
    assert forge.comments[:-1] == before


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_workflows_token_finds_its_comment_though_it_may_not_ask_who_it_is(repo, forge):
    forge.user = "github-actions[bot]"
    forge.add_request("topic")
    forge.add_comment("other[bot]", f"{MARKER}\n\nTheirs")
    assert [post(repo, text)["action"] for text in ("One", "Two")] == ["created", "updated"]
    assert forge.comments[0]["body"].endswith("Theirs")


def test_a_comment_may_fill_the_room_that_it_is_given(repo, forge):
    forge.add_request("topic")
    call(post_comment, repo, lambda room: "é" * (room - 1) + "!")
    assert len(forge.comments[0]["body"]) == forge.longest
    assert forge.comments[0]["body"].endswith("!")


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_no_line_is_a_quick_action_and_the_token_is_not_posted(repo, forge):
    forge.add_request("topic")
    post(repo, f"/merge\n/usr/bin\n/label ~x\n{TOKEN}")
    assert forge.comments[0]["body"].split("\n")[2:] == [
        " /merge",
        "/usr/bin",
        " /label ~x",
        "[masked]",
    ]


@pytest.mark.parametrize("lost", [HANG_UP, Raw(502)])
def test_a_post_whose_answer_is_lost_is_not_sent_twice(repo, forge, lost):
    forge.after["POST"] = [lost, lost]
    assert call(open_request, repo, "topic", "main", "Title", "Body")["request"] == 1
    assert post(repo)["action"] == "created"
    assert (len(forge.requests), len(forge.comments), forge.writes()) == (1, 1, ["POST", "POST"])


def test_a_post_is_sent_again_only_when_it_was_turned_away(repo, forge):
    forge.add_request("topic")
    forge.instead = {
        "POST": [Raw(429, {}, {"Retry-After": "0"}), Raw(500)],
        "GET": [Raw(503, {}, {"Retry-After": "0"})],
    }
    assert failure(repo).code == "forge-failed"
    assert forge.writes() == ["POST", "POST"]


@pytest.mark.parametrize(
    ("reply", "code", "words"),
    [
        (Raw(401, {"message": f"Bad {TOKEN}"}), "forge-denied", "SYNCD_FORGE_TOKEN is wrong"),
        (Raw(403, {"message": "No"}), "forge-denied", "a fork's request"),
        (Raw(403, {}, {"X-RateLimit-Remaining": "0"}), "forge-failed", "rate limit"),
        (Raw(307, {}, {"Location": "/moved"}), "forge-failed", "has moved"),
        (Raw(422, {"message": "Locked"}), "forge-rejected", "Locked"),
        (Raw(201, {"unexpected": 1}), "forge-failed", "does not answer as"),
        (Raw(201, "<html>"), "forge-failed", "does not answer as"),
    ],
)
def test_a_refusal_says_what_to_do(repo, forge, reply, code, words):
    forge.add_request("topic")
    forge.instead["POST"] = [reply]
    error = failure(repo)
    assert error.code == code
    assert words in str(error)


def test_the_request_must_be_known(repo, forge):
    forge.add_request("topic", "closed")
    forge.add_request("topic", source=forge.fork)
    assert failure(repo).code == "no-request"
    assert failure(repo, request=9).code == "forge-not-found"
    assert failure(repo, request=0).code == "bad-number"
    repo.git("switch", "-q", "--detach")
    assert failure(repo).code == "no-request"
    assert post(repo, request=2)["request"] == 2


def test_without_a_token_nothing_is_called_and_a_link_is_given(repo, forge, monkeypatch):
    monkeypatch.delenv("SYNCD_FORGE_TOKEN")
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"):
        monkeypatch.setenv(name, TOKEN)
    assert failure(repo).code == "no-token"
    opened = call(open_request, repo, "fix/#1&x", "main", "A & B #2", "Body")
    link = urlsplit(opened["url"])
    assert (opened["action"], link.fragment, forge.calls) == ("link", "", [])
    assert ["A & B #2"] in parse_qs(link.query).values()
    assert call(request_state, repo, "topic")["state"] == "none"
    assert {token for *_, token in forge.calls} == {None}


def test_a_request_is_opened_once_and_followed_to_its_end(repo, forge):
    branch = "fix/#1&state=all+é"
    forge.add_request(branch, source=forge.fork)
    assert call(request_state, repo, branch)["state"] == "none"
    opened = [call(open_request, repo, branch, "main", "Title", "Body") for _ in range(2)]
    assert [(one["action"], one["request"]) for one in opened] == [("created", 2), ("found", 2)]
    for state in ("open", "closed", "merged"):
        forge.requests[1]["state"] = state
        found = call(request_state, repo, branch)
        assert (found["state"], found["url"]) == (state, opened[0]["url"])


def test_a_branch_that_is_pushed_to_a_fork_is_offered_to_origin(repo, forge):
    repo.git("remote", "add", "mine", f"{forge.url}/{forge.fork}.git")
    repo.git("config", "branch.topic.pushRemote", "mine")
    assert call(open_request, repo, "topic", "main", "Title", "Body")["action"] == "created"
    assert forge.requests[0]["source"] == forge.fork
    assert post(repo)["request"] == 1


def test_a_committed_file_cannot_choose_the_repository(repo, forge):
    repo.git("remote", "add", "other", f"{forge.url}/someone/else.git")
    repo.commit({".syncd.yaml": {"format": 1, "records": {"remote": "other"}}})
    forge.add_request("topic")
    assert post(repo)["action"] == "created"
    assert not any("someone" in path for _, path, _ in forge.calls)
