"""Which variable holds the token for a forge. Each is meant for one site, and a remote's URL never decides which."""

from syncd.effects.forges.addresses import Address, of_site
from syncd.effects.forges.ci_environment import current_job, variable
from syncd.effects.forges.sites import Site, chosen_address


def token_variable(site: Site) -> str | None:
    return next((name for name in _meant_for(site) if variable(name)), None)


def how_to_give_a_token(site: Site) -> str:
    if names := _meant_for(site):
        return f"set {' or '.join(names[:2])}"
    return f"set SYNCD_FORGE_TOKEN, with SYNCD_FORGE_URL={site.address.url} to say which site it is for"


def _meant_for(site: Site) -> list[str]:
    job = current_job()
    own = job.site if job and job.forge == site.forge else None
    chosen = chosen_address() or (job.site if job else None)
    homes: dict[str, Address | None] = {"SYNCD_FORGE_TOKEN": chosen}
    if site.forge == "github":
        named = of_site(variable("GH_HOST"))
        usual = own or (
            named if named and named.host.endswith(".ghe.com") else of_site("github.com")
        )
        server = named if named and named.host != "github.com" else None
        homes |= {"GH_ENTERPRISE_TOKEN": server, "GITHUB_ENTERPRISE_TOKEN": server}
        homes |= {"GH_TOKEN": usual, "GITHUB_TOKEN": usual}
    elif site.forge == "gitlab":
        homes["GITLAB_TOKEN"] = of_site(variable("GITLAB_HOST")) or own or of_site("gitlab.com")
    else:
        for name in ("GITEA", "FORGEJO"):
            homes[f"{name}_TOKEN"] = (
                of_site(variable(f"{name}_SERVER_URL")) or own or chosen_address()
            )
    return [name for name, home in homes.items() if home and home.origin == site.address.origin]
