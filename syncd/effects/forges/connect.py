"""Opens the right client for a site."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from syncd.base.location import Location
from syncd.effects.forges.client import Client
from syncd.effects.forges.gitea import Gitea
from syncd.effects.forges.github import GitHub
from syncd.effects.forges.gitlab import GitLab
from syncd.effects.forges.sites import Site
from syncd.effects.trust import Trust

_CLIENTS: dict[str, type[Client]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


@contextmanager
def connect_to_forge(site: Site, location: Location) -> Iterator[Client]:
    trust = Trust(location, list_grants=lambda revision: ())
    with closing(_CLIENTS[site.forge](site, trust)) as client:
        yield client
