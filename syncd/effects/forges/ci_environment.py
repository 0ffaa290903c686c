"""What a CI job's variables say of its forge."""

import json
import os
import re
from typing import NamedTuple

from syncd.base.replies.forges import ForgeName
from syncd.effects.forges.addresses import Address, of_site


class Job(NamedTuple):
    forge: ForgeName
    site: Address
    api: str
    repository: str
    request: int | None
    branch: str


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def current_job() -> Job | None:
    if variable("GITLAB_CI") and (site := of_site(variable("CI_SERVER_URL"))):
        # A fork's pipeline runs in the fork, and its request belongs to the target.
        repository = variable("CI_MERGE_REQUEST_PROJECT_PATH") or variable("CI_PROJECT_PATH")
        request = _number(variable("CI_MERGE_REQUEST_IID"))
        return Job(
            "gitlab",
            site,
            variable("CI_API_V4_URL"),
            repository,
            request,
            variable("CI_COMMIT_BRANCH"),
        )
    # Gitea and Forgejo set GitHub's variables too.
    is_gitea = variable("GITEA_ACTIONS") or variable("FORGEJO_ACTIONS")
    if (is_gitea or variable("GITHUB_ACTIONS")) and (
        site := of_site(variable("GITHUB_SERVER_URL"))
    ):
        ref = variable("GITHUB_REF")
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ""
        api, repository = variable("GITHUB_API_URL"), variable("GITHUB_REPOSITORY")
        return Job(
            "gitea" if is_gitea else "github",
            site,
            api,
            repository,
            _request_in_actions(ref),
            branch,
        )
    return None


def _request_in_actions(ref: str) -> int | None:
    if found := re.fullmatch(r"refs/pull/([0-9]+)/(?:merge|head)", ref):
        return _number(found[1])
    try:
        with open(variable("GITHUB_EVENT_PATH"), "rb") as stream:
            event = json.load(stream)
        is_comment = "pull_request" in event.get("issue", {})
        return _number(str(event["issue" if is_comment else "pull_request"]["number"]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,17}", text) else None
