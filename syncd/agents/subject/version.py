"""Builds an agent subject for the version of its client that the results belong to."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

from syncd.agents.headless.spec import AgentSpec, resolve_agent
from syncd.agents.headless.versions import find_version
from syncd.agents.subject.agent import AgentSubject, describe_agent
from syncd.core.definitions.documents import Document
from syncd.effects.trust import Grant, Trust
from syncd.evals.suite import Suite
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.index.evals.queries import Logbook


def build_agent_subject(
    checkout: Checkout,
    revision: Revision,
    suite: str,
    settings: Document,
    inputs: Mapping[str, str],
    *,
    needs_version: bool = True,
) -> AgentSubject:
    """Build it for the installed version, or else for the one that measured this very suite.

    So a reviewer's machine needs no client to tell that the results are current.
    """
    agent = resolve_agent(revision, settings["agent"], is_typed=settings.get("is_typed", False))
    read_catalog = cache(partial(load_catalog, checkout, revision.source))
    build = partial(AgentSubject, revision, read_catalog, suite, settings, inputs, agent)
    if agent.client is None or not needs_version:
        return build(None)
    # Even to ask a client for its version is to run something that the repository names.
    installed = find_version(agent.client) if _is_approved(checkout, agent) else None
    if installed:
        return build(installed)

    logbook = Logbook(checkout.records().database)
    subjects = [build(version) for version in _list_recorded_versions(logbook, agent)]
    own_subject = revision.document("suite", suite).get("subject", {})
    if len(subjects) > 1 and own_subject.get("agent") == agent.name:
        for subject in subjects:
            pinned = revision._replace(build_agent_subject=_always(subject))
            if logbook.find_current(Suite(pinned, suite).content):
                return subject
    return subjects[0] if subjects else build(None)


def _is_approved(checkout: Checkout, agent: AgentSpec) -> bool:
    def list_grants(rev: str) -> Iterable[Grant]:
        # This loads that revision's suites, which must not ask for its grants in turn.
        revision = load_revision_quietly(checkout, rev)
        build = partial(build_agent_subject, checkout, needs_version=False)
        return checkout.list_grants(revision._replace(build_agent_subject=build))

    return agent.grant is None or Trust(checkout.location, list_grants).allows(agent.grant)


def _always(subject: AgentSubject) -> Callable[..., AgentSubject]:
    return lambda *_: subject


def _list_recorded_versions(logbook: Logbook, agent: AgentSpec) -> list[str]:
    """List the versions that this agent has run with, the latest run's first."""
    iterations = [found for name in logbook.suites() for found in logbook.iterations(name)]
    iterations.sort(key=lambda iteration: iteration["time"])
    before, _, after = describe_agent(agent, "\0").partition("\0")
    labels = dict.fromkeys(iteration["subject"] or "" for iteration in reversed(iterations))
    return [
        label.removeprefix(before).removesuffix(after)
        for label in labels
        if label.startswith(before)
    ]
