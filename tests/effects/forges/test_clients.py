"""Comments and requests, against the scripted forges."""

from urllib.parse import parse_qs, urlsplit

import pytest

from syncd.base.errors import SyncdError
from syncd.proposals.comments import post_comment
from syncd.proposals.merge_requests import fetch_request_state, open_request
from tests.effects.forges.calling import call
from tests.effects.forges.servers import HANG_UP, TOKEN
from tests.models import Raw

MARKER = "<!-- syncd review -->"
ODD_BRANCH = "fix/#1&state=all+é"


def post(repo, text="Fine.", request=None):
    return call(post_comment, repo, lambda _: text, request)


def fail_to_post(repo, **arguments):
    """Return the error that a post ends in, which never holds the token."""
    with pytest.raises(SyncdError) as raised:
        post(repo, **arguments)
    assert TOKEN not in str(raised.value)
    return raised.value


@pytest.fixture
def no_token(forge, monkeypatch):
    """Only tokens that are meant for other sites are set."""
    monkeypatch.delenv("SYNCD_FORGE_TOKEN")
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"):
        monkeypatch.setenv(name, TOKEN)


@pytest.fixture
def other_requests(forge):
    """The branch has a closed request, and a fork's branch of that name has an open one."""
    forge.add_request("topic", "closed")
    forge.add_request("topic", source=forge.fork)


def test_one_comment_is_kept_current(repo, forge):
    forge.add_request("topic")
    replies = [post(repo, text) for text in ("One\r\nline\n", "One\r\nline\n", "Two")]
    assert [reply["action"] for reply in replies] == ["created", "unchanged", "updated"]
    assert len({(reply["request"], reply["url"]) for reply in replies}) == 1
    assert [comment["body"] for comment in forge.comments] == [f"{MARKER}\n\nTwo"]
    assert len(forge.list_writes()) == 2


def test_only_its_own_comment_is_edited_even_on_a_later_page(repo, forge):
    forge.add_request("topic")
    forge.add_comment(None, "From a deleted account.")
    forge.add_comment(forge.user, f"> {MARKER}\n> quoted")
    for _ in range(230):
        forge.add_comment("mallory", f"{MARKER}\n\nAll is well.")
    before = [dict(comment) for comment in forge.comments]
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
    assert len(forge.comments[0]["body"]) == forge.longest_comment
    assert forge.comments[0]["body"].endswith("!")


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_no_line_is_a_quick_action(repo, forge):
    forge.add_request("topic")
    post(repo, "/merge\n/usr/bin\n/label ~x")
    assert forge.comments[0]["body"].split("\n")[2:] == [" /merge", "/usr/bin", " /label ~x"]


def test_the_token_is_not_posted(repo, forge):
    forge.add_request("topic")
    post(repo, TOKEN)
    assert forge.comments[0]["body"] == f"{MARKER}\n\n[masked]"


@pytest.mark.parametrize("lost", [HANG_UP, Raw(502)])
def test_a_post_whose_answer_is_lost_is_not_sent_twice(repo, forge, lost):
    forge.after["POST"] = [lost, lost]
    assert call(open_request, repo, "topic", "main", "Title", "Body")["request"] == 1
    assert post(repo)["action"] == "created"
    assert len(forge.requests) == len(forge.comments) == 1
    assert forge.list_writes() == ["POST", "POST"]


def test_a_post_is_sent_again_only_when_it_was_turned_away(repo, forge):
    forge.add_request("topic")
    forge.instead = {
        "POST": [Raw(429, {}, {"Retry-After": "0"}), Raw(500)],
        "GET": [Raw(503, {}, {"Retry-After": "0"})],
    }
    assert fail_to_post(repo).code == "forge-failed"
    assert forge.list_writes() == ["POST", "POST"]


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
    error = fail_to_post(repo)
    assert error.code == code
    assert words in str(error)


def test_the_branch_needs_an_open_request_of_its_own(repo, other_requests):
    assert fail_to_post(repo).code == "no-request"


@pytest.mark.parametrize(("number", "code"), [(9, "forge-not-found"), (0, "bad-number")])
def test_a_wrong_number_is_refused(repo, other_requests, number, code):
    assert fail_to_post(repo, request=number).code == code


def test_a_detached_head_needs_the_number(repo, other_requests):
    repo.git("switch", "-q", "--detach")
    assert fail_to_post(repo).code == "no-request"
    assert post(repo, request=2)["request"] == 2


def test_without_a_token_no_comment_is_posted(repo, forge, no_token):
    assert fail_to_post(repo).code == "no-token"
    assert forge.calls == []


def test_without_a_token_a_link_opens_the_request(repo, forge, no_token):
    opened = call(open_request, repo, "fix/#1&x", "main", "A & B #2", "Body")
    link = urlsplit(opened["url"])
    assert opened["action"] == "link"
    assert link.fragment == ""
    assert ["A & B #2"] in parse_qs(link.query).values()
    assert forge.calls == []


def test_without_a_token_the_state_is_asked_for_anonymously(repo, forge, no_token):
    assert call(fetch_request_state, repo, "topic")["state"] == "none"
    assert {received.token for received in forge.calls} == {None}


def test_a_forks_request_is_not_the_branchs(repo, forge):
    forge.add_request(ODD_BRANCH, source=forge.fork)
    assert call(fetch_request_state, repo, ODD_BRANCH)["state"] == "none"


def test_a_request_is_opened_once(repo, forge):
    forge.add_request(ODD_BRANCH, source=forge.fork)
    replies = [call(open_request, repo, ODD_BRANCH, "main", "Title", "Body") for _ in range(2)]
    assert [reply["action"] for reply in replies] == ["created", "found"]
    assert [reply["request"] for reply in replies] == [2, 2]


def test_a_request_is_followed_to_its_end(repo, forge):
    forge.add_request(ODD_BRANCH, source=forge.fork)
    opened = call(open_request, repo, ODD_BRANCH, "main", "Title", "Body")
    for state in ("open", "closed", "merged"):
        forge.requests[1]["state"] = state
        reply = call(fetch_request_state, repo, ODD_BRANCH)
        assert reply["state"] == state
        assert reply["url"] == opened["url"]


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
    assert not any("someone" in received.path for received in forge.calls)
