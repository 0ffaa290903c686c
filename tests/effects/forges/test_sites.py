"""Where a call would go, and with which token. Nothing here makes one."""

import pytest

from syncd.base.errors import SyncdError
from syncd.effects.forges.sites import find_site
from syncd.effects.forges.tokens import find_token_variable

ACTIONS = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_SERVER_URL": "https://code.test",
    "GITHUB_REPOSITORY": "a/b",
}


@pytest.fixture
def site(monkeypatch):
    def find(remote, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return find_site(remote)

    return find


@pytest.mark.parametrize(
    ("remote", "variables", "expected"),
    [
        ("git@github.com:a/b.git", {}, "github https://api.github.com a/b"),
        ("ssh://git@ssh.github.com:443/a/b", {}, "github https://api.github.com a/b"),
        ("http://me:secret@GitHub.com/a/b.git/", {}, "github https://api.github.com a/b"),
        ("git@corp.ghe.com:a/b", {}, "github https://api.corp.ghe.com a/b"),
        ("https://code.test/a/b", {"GH_HOST": "code.test"}, "github https://code.test/api/v3 a/b"),
        (
            "ssh://git@gitlab.corp.test:2222/a/b/c.git",
            {},
            "gitlab https://gitlab.corp.test/api/v4 a/b/c",
        ),
        (
            "https://x.test/lab/a/b/c",
            {"GITLAB_HOST": "https://x.test/lab"},
            "gitlab https://x.test/lab/api/v4 a/b/c",
        ),
        ("codeberg.org:a/b", {}, "gitea https://codeberg.org/api/v1 a/b"),
        ("http://[::1]:3000/a/b", {"SYNCD_FORGE": "forgejo"}, "gitea http://[::1]:3000/api/v1 a/b"),
        (
            "work:a/b",
            {"SYNCD_FORGE_URL": "https://github.com"},
            "github https://api.github.com a/b",
        ),
        (None, ACTIONS | {"GITEA_ACTIONS": "true"}, "gitea https://code.test/api/v1 a/b"),
    ],
)
def test_the_site_is_found(site, remote, variables, expected):
    found = site(remote, variables)
    assert f"{found.forge} {found.api} {found.repository}" == expected


@pytest.mark.parametrize(
    "remote",
    [
        None,
        "/srv/a/b.git",
        "C:/a/b",
        "file:///a/b",
        "https://me:secret@x.test/a/b",
        "git@gitlab.com:a/../b",
    ],
)
def test_any_other_remote_is_refused(remote):
    with pytest.raises(SyncdError) as raised:
        find_site(remote)
    assert raised.value.code == "no-forge"
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "remote", "variables", "is_sent"),
    [
        ("GITHUB_TOKEN", "git@github.com:a/b", {}, True),
        ("GITHUB_TOKEN", "git@github.com.evil.test:a/b", {}, False),
        ("GITHUB_TOKEN", "https://github.com@gitlab.com/a/b", {}, False),
        ("GITHUB_TOKEN", "git@code.test:a/b", {"GH_HOST": "code.test"}, False),
        ("GITHUB_TOKEN", None, ACTIONS, True),
        ("GITHUB_TOKEN", None, ACTIONS | {"GITEA_ACTIONS": "true"}, False),
        ("GITHUB_TOKEN", "git@github.com:a/b", ACTIONS | {"SYNCD_FORGE_URL": "github.com"}, False),
        ("GH_ENTERPRISE_TOKEN", "git@code.test:a/b", {"GH_HOST": "code.test"}, True),
        ("GITLAB_TOKEN", "git@gitlab.com:a/b", {}, True),
        ("GITLAB_TOKEN", "git@gitlab.com:a/b", {"GITLAB_HOST": "code.test"}, False),
        ("GITLAB_TOKEN", "git@gitlab.evil.test:a/b", {}, False),
        ("GITEA_TOKEN", "git@codeberg.org:a/b", {}, False),
        ("GITEA_TOKEN", "git@code.test:a/b", {"GITEA_SERVER_URL": "https://code.test"}, True),
        ("SYNCD_FORGE_TOKEN", "git@gitea.evil.test:a/b", {}, False),
        (
            "SYNCD_FORGE_TOKEN",
            "git@gitea.evil.test:a/b",
            {"SYNCD_FORGE_URL": "https://gitea.corp.test"},
            True,
        ),
    ],
)
def test_a_token_goes_only_to_the_site_that_it_is_for(site, name, remote, variables, is_sent):
    found = site(remote, variables | {name: "secret"})
    assert (find_token_variable(found) == name) == is_sent
    assert not (is_sent and "evil" in found.api)


def test_an_actions_job_names_its_request_in_the_ref(site):
    assert site(None, ACTIONS | {"GITHUB_REF": "refs/pull/7/merge"}).job.request == 7


def test_an_actions_job_names_its_request_in_the_event(site, tmp_path):
    event = tmp_path / "event"
    event.write_text('{"pull_request": {"number": 8}}')
    variables = {"GITHUB_REF": "refs/heads/x", "GITHUB_EVENT_PATH": str(event)}
    assert site(None, ACTIONS | variables).job.request == 8


def test_a_forks_gitlab_job_names_the_targets_request(site):
    variables = {
        "GITLAB_CI": "true",
        "CI_SERVER_URL": "https://x.test",
        "CI_PROJECT_PATH": "fork/b",
        "CI_MERGE_REQUEST_PROJECT_PATH": "a/b",
        "CI_MERGE_REQUEST_IID": "9",
    }
    found = site(None, ACTIONS | variables)
    assert found.repository == "a/b"
    assert found.job.request == 9
