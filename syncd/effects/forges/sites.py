"""Finds the forge and the repository: from SYNCD_FORGE*, else the CI job, else the remote."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.forges import ForgeName
from syncd.base.wording import did_you_mean
from syncd.effects.forges.addresses import Address, parse_remote, parse_site
from syncd.effects.forges.ci_environment import Job, find_job, read_variable

_FORGE_NAMES: dict[str, ForgeName] = {
    "github": "github",
    "gitlab": "gitlab",
    "gitea": "gitea",
    "forgejo": "gitea",
}
_PUBLIC_HOSTS: dict[str, ForgeName] = {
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
_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}


class Site(NamedTuple):
    """A repository on a forge."""

    forge: ForgeName
    address: Address
    api: str
    repository: str
    source: str  # the repository that holds the branch, which may be a fork
    job: Job | None

    @property
    def page(self) -> str:
        return f"{self.address.url}/{self.repository}"


class _DeclaredSite(NamedTuple):
    """A site that a variable of the forge's own tools names, such as GH_HOST."""

    forge: ForgeName
    address: Address


def find_site(remote_url: str | None, push_url: str | None = None) -> Site:
    """Return the site that a clone belongs to. `push_url` is where the branch is pushed."""
    chosen = read_chosen_address()
    job = find_job()
    if job and chosen and chosen.origin != job.site.origin:
        job = None
    remote = parse_remote(remote_url or "")
    address = chosen or _find_address(job, remote)
    forge = _read_chosen_forge() or (job.forge if job else _recognise_forge(address))
    repository = _find_repository(forge, address, job, remote)
    fork = _find_fork(remote, push_url)
    source = _name_repository(forge, address, fork) if fork else repository
    return Site(forge, address, _find_api(forge, address, job), repository, source, job)


def read_chosen_address() -> Address | None:
    """Return the address in SYNCD_FORGE_URL, if it is set."""
    text = read_variable("SYNCD_FORGE_URL")
    if not text:
        return None
    address = parse_site(text)
    if address is None:
        message = "SYNCD_FORGE_URL is not a web address"
        raise UsageError(Code.USAGE, message, "write it as https://git.example.com")
    return address


def _read_chosen_forge() -> ForgeName | None:
    name = read_variable("SYNCD_FORGE").lower()
    if name and name not in _FORGE_NAMES:
        hint = did_you_mean(name, _FORGE_NAMES, f"the forges are {', '.join(_FORGE_NAMES)}")
        raise UsageError(Code.USAGE, "SYNCD_FORGE does not name a forge", hint)
    return _FORGE_NAMES.get(name)


def _find_address(job: Job | None, remote: Address | None) -> Address:
    if job:
        return job.site
    if remote is None:
        raise Refusal(
            Code.NO_FORGE,
            "this clone's remote is not on a forge",
            "add a remote `origin` that is on one, "
            "or set SYNCD_FORGE_URL and SYNCD_FORGE_REPOSITORY",
        )
    if remote.host in _PUBLIC_HOSTS:
        return Address(f"https://{remote.host}", remote.host, "")
    declared = _find_declared_site(remote.host)
    return declared.address if declared else remote._replace(path="")


def _find_declared_site(host: str) -> _DeclaredSite | None:
    for variable, forge in _SITE_VARIABLES.items():
        address = parse_site(read_variable(variable))
        if address and address.host == host:
            return _DeclaredSite(forge, address)
    return None


def _recognise_forge(address: Address) -> ForgeName:
    declared = _find_declared_site(address.host)
    if declared:
        return declared.forge
    if address.host.endswith(".ghe.com"):
        return "github"
    if address.host in _PUBLIC_HOSTS:
        return _PUBLIC_HOSTS[address.host]
    subdomain = address.host.partition(".")[0]
    if subdomain in _FORGE_NAMES:
        return _FORGE_NAMES[subdomain]
    hint = (
        "set SYNCD_FORGE to github, gitlab or gitea; "
        "a token goes in SYNCD_FORGE_TOKEN, with the forge's address in SYNCD_FORGE_URL"
    )
    raise Refusal(Code.NO_FORGE, f"cannot tell which kind of forge {address.url} is", hint)


def _find_repository(
    forge: ForgeName, address: Address, job: Job | None, remote: Address | None
) -> str:
    repository = read_variable("SYNCD_FORGE_REPOSITORY").strip("/")
    if not repository and job:
        repository = job.repository
    if not repository and remote:
        repository = _name_repository(forge, address, remote)
    if not _is_repository_name(forge, repository):
        message = f"cannot tell which repository on {address.url} this is"
        raise Refusal(Code.NO_FORGE, message, "set SYNCD_FORGE_REPOSITORY to OWNER/NAME")
    return repository


def _is_repository_name(forge: ForgeName, name: str) -> bool:
    parts = name.split("/")
    if any(part in ("", ".", "..") for part in parts):
        return False
    if forge == "gitlab":
        return len(parts) >= 2  # Its groups nest.
    return len(parts) == 2


def _name_repository(forge: ForgeName, site: Address, remote: Address) -> str:
    # A forge may be served under a folder, which its HTTP remotes have and its SSH remotes lack.
    path = remote.path.removeprefix(f"{site.path}/")
    return path if forge == "gitlab" else "/".join(path.split("/")[-2:])


def _find_fork(remote: Address | None, push_url: str | None) -> Address | None:
    """Return where the branch is pushed, if that is another repository on the same host."""
    target = parse_remote(push_url or "")
    if target and remote and target.host == remote.host and target.path != remote.path:
        return target
    return None


def _find_api(forge: ForgeName, address: Address, job: Job | None) -> str:
    if job and job.api and job.forge == forge:
        return job.api.rstrip("/")
    if forge == "github" and (address.host == "github.com" or address.host.endswith(".ghe.com")):
        return f"https://api.{address.host}"
    return address.url + _API_PATHS[forge]
