"""Which variable holds the token for a forge.

Each variable is meant for one site, and a remote's URL never decides which.
"""

from syncd.effects.forges.addresses import Address, parse_site
from syncd.effects.forges.ci_environment import find_job, read_variable
from syncd.effects.forges.sites import Site, read_chosen_address

# The site that each variable is meant for, in order of preference.
_TokenSites = dict[str, Address | None]


def find_token_variable(site: Site) -> str | None:
    """Return the first variable that is meant for this site and is set."""
    return next((name for name in _list_token_variables(site) if read_variable(name)), None)


def how_to_give_a_token(site: Site) -> str:
    names = _list_token_variables(site)
    if names:
        return f"set {' or '.join(names[:2])}"
    return (
        f"set SYNCD_FORGE_TOKEN, with SYNCD_FORGE_URL={site.address.url} "
        "to say which site it is for"
    )


def _list_token_variables(site: Site) -> list[str]:
    job = find_job()
    job_site = job.site if job else None
    sites: _TokenSites = {"SYNCD_FORGE_TOKEN": read_chosen_address() or job_site}

    if job and job.forge != site.forge:
        job_site = None
    if site.forge == "github":
        sites |= _place_github_tokens(job_site)
    elif site.forge == "gitlab":
        sites |= _place_gitlab_tokens(job_site)
    else:
        sites |= _place_gitea_tokens(job_site)
    origin = site.address.origin
    return [name for name, address in sites.items() if address and address.origin == origin]


def _place_github_tokens(job_site: Address | None) -> _TokenSites:
    host = parse_site(read_variable("GH_HOST"))
    server = host if host and host.host != "github.com" else None
    cloud = host if host and host.host.endswith(".ghe.com") else parse_site("github.com")
    return {
        "GH_ENTERPRISE_TOKEN": server,
        "GITHUB_ENTERPRISE_TOKEN": server,
        "GH_TOKEN": job_site or cloud,
        "GITHUB_TOKEN": job_site or cloud,
    }


def _place_gitlab_tokens(job_site: Address | None) -> _TokenSites:
    host = parse_site(read_variable("GITLAB_HOST"))
    return {"GITLAB_TOKEN": host or job_site or parse_site("gitlab.com")}


def _place_gitea_tokens(job_site: Address | None) -> _TokenSites:
    default = job_site or read_chosen_address()
    return {
        "GITEA_TOKEN": parse_site(read_variable("GITEA_SERVER_URL")) or default,
        "FORGEJO_TOKEN": parse_site(read_variable("FORGEJO_SERVER_URL")) or default,
    }
