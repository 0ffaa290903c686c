"""From a site to its client."""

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
def connected(site: Site, location: Location) -> Iterator[Client]:
    with closing(_CLIENTS[site.forge](site, Trust(location, lambda _: ()))) as client:
        yield client
