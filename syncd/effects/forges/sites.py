"""Finds the forge and the repository: from the user's overrides, then the CI job, then the remote's URL."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.forges import ForgeName
from syncd.base.wording import did_you_mean
from syncd.effects.forges.addresses import Address, of_remote, of_site
from syncd.effects.forges.ci_environment import Job, current_job, variable

_NAMES: dict[str, ForgeName] = {
    "github": "github",
    "gitlab": "gitlab",
    "gitea": "gitea",
    "forgejo": "gitea",
}
_PUBLIC: dict[str, ForgeName] = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "gitea.com": "gitea",
    "codeberg.org": "gitea",
}
_SITE_VARIABLES: dict[str, ForgeName] = {
    "GH_HOST": "github",
    "GITLAB_HOST": "gitlab",
    "GITEA_SERVER_URL": "gitea",
    "FORGEJO_SERVER_URL": "gitea",
}


class Site(NamedTuple):
    forge: ForgeName
    address: Address
    api: str
    repository: str
    source: str  # the repository that holds the branch, which may be a fork
    job: Job | None

    @property
    def page(self) -> str:
        return f"{self.address.url}/{self.repository}"


def find_site(remote_url: str | None, push_url: str | None = None) -> Site:
    """`push_url` is where the branch is pushed."""
    chosen, job, remote = chosen_address(), current_job(), of_remote(remote_url or "")
    if job and chosen and chosen.origin != job.site.origin:
        job = None
    address = chosen or (job.site if job else remote and _site_of(remote))
    if address is None:
        hint = "add a remote `origin` that is on one, or set SYNCD_FORGE_URL and SYNCD_FORGE_REPOSITORY"
        raise Refusal(Code.NO_FORGE, "this clone's remote is not on a forge", hint)
    forge = _chosen_forge() or (job.forge if job else _forge_at(address))
    on_remote = _repository(forge, address, remote) if remote else ""
    repository = (
        variable("SYNCD_FORGE_REPOSITORY").strip("/")
        or (job.repository if job else "")
        or on_remote
    )
    parts = repository.split("/")
    if len(parts) < 2 or (len(parts) > 2 and forge != "gitlab") or {"", ".", ".."} & set(parts):
        message = f"cannot tell which repository on {address.url} this is"
        raise Refusal(Code.NO_FORGE, message, "set SYNCD_FORGE_REPOSITORY to OWNER/NAME")
    pushed = of_remote(push_url or "")
    is_fork = pushed and remote and pushed.host == remote.host and pushed.path != remote.path
    source = _repository(forge, address, pushed) if pushed and is_fork else repository
    api = job.api.rstrip("/") if job and job.api and job.forge == forge else _api(forge, address)
    return Site(forge, address, api, repository, source, job)


def chosen_address() -> Address | None:
    if not (text := variable("SYNCD_FORGE_URL")):
        return None
    if (address := of_site(text)) is None:
        raise UsageError(
            Code.USAGE,
            "SYNCD_FORGE_URL is not a web address",
            "write it as https://git.example.com",
        )
    return address


def _chosen_forge() -> ForgeName | None:
    name = variable("SYNCD_FORGE").lower()
    if name and name not in _NAMES:
        hint = did_you_mean(name, _NAMES, f"the forges are {', '.join(_NAMES)}")
        raise UsageError(Code.USAGE, "SYNCD_FORGE does not name a forge", hint)
    return _NAMES.get(name)


def _declared(host: str) -> tuple[Address, ForgeName] | None:
    for name, forge in _SITE_VARIABLES.items():
        if (address := of_site(variable(name))) and address.host == host:
            return address, forge
    return None


def _site_of(remote: Address) -> Address:
    if remote.host in _PUBLIC:
        return Address(f"https://{remote.host}", remote.host, "")
    declared = _declared(remote.host)
    return declared[0] if declared else remote._replace(path="")


def _forge_at(address: Address) -> ForgeName:
    if declared := _declared(address.host):
        return declared[1]
    if address.host.endswith(".ghe.com"):
        return "github"
    if forge := _PUBLIC.get(address.host) or _NAMES.get(address.host.partition(".")[0]):
        return forge
    hint = "set SYNCD_FORGE to github, gitlab or gitea"
    raise Refusal(Code.NO_FORGE, f"cannot tell which kind of forge {address.url} is", hint)


def _repository(forge: ForgeName, site: Address, remote: Address) -> str:
    # A forge may be served under a folder, which its HTTP remotes have and its SSH remotes lack.
    path = remote.path.removeprefix(f"{site.path}/")
    return path if forge == "gitlab" else "/".join(path.split("/")[-2:])


def _api(forge: ForgeName, address: Address) -> str:
    if forge == "github" and (address.host == "github.com" or address.host.endswith(".ghe.com")):
        return f"https://api.{address.host}"
    return address.url + {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}[forge]
