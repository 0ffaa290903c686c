"""What a CI job's variables say of its forge."""

import json
import os
import re
from typing import NamedTuple

from syncd.base.replies.forges import ForgeName
from syncd.effects.forges.addresses import Address, parse_site


class Job(NamedTuple):
    forge: ForgeName
    site: Address
    api: str
    repository: str
    request: int | None
    branch: str


def read_variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def find_job() -> Job | None:
    """Return the CI job that this process runs in, if any."""
    return _find_gitlab_job() or _find_actions_job()


def _find_gitlab_job() -> Job | None:
    site = parse_site(read_variable("CI_SERVER_URL"))
    if not (read_variable("GITLAB_CI") and site):
        return None
    # A fork's pipeline runs in the fork, and its request belongs to the target.
    target = read_variable("CI_MERGE_REQUEST_PROJECT_PATH")
    return Job(
        forge="gitlab",
        site=site,
        api=read_variable("CI_API_V4_URL"),
        repository=target or read_variable("CI_PROJECT_PATH"),
        request=_parse_number(read_variable("CI_MERGE_REQUEST_IID")),
        branch=read_variable("CI_COMMIT_BRANCH"),
    )


def _find_actions_job() -> Job | None:
    # Gitea and Forgejo set GitHub's variables too.
    is_gitea = read_variable("GITEA_ACTIONS") or read_variable("FORGEJO_ACTIONS")
    is_actions = is_gitea or read_variable("GITHUB_ACTIONS")
    site = parse_site(read_variable("GITHUB_SERVER_URL"))
    if not (is_actions and site):
        return None
    ref = read_variable("GITHUB_REF")
    return Job(
        forge="gitea" if is_gitea else "github",
        site=site,
        api=read_variable("GITHUB_API_URL"),
        repository=read_variable("GITHUB_REPOSITORY"),
        request=_find_actions_request(ref),
        branch=ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else "",
    )


def _find_actions_request(ref: str) -> int | None:
    match = re.fullmatch(r"refs/pull/([0-9]+)/(?:merge|head)", ref)
    if match:
        return _parse_number(match[1])
    try:
        with open(read_variable("GITHUB_EVENT_PATH"), "rb") as stream:
            event = json.load(stream)
        is_comment = "pull_request" in event.get("issue", {})
        request = event["issue" if is_comment else "pull_request"]
        return _parse_number(str(request["number"]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _parse_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,17}", text) else None
