"""What a scratch repository needs for walks: the paths, their files and their approvals."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from syncd.agents.subject.install import Outputs
from syncd.base.errors import SyncdError
from syncd.base.location import locate
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.build import build_gates
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.libraries.pins import library_folder
from syncd.core.definitions.source import join_path, resolve
from syncd.core.definitions.suites.assertions import list_assertions, strip_negations
from syncd.core.export.outputs import Output
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command, Grant, Trust
from syncd.gates.needs import list_automatic_criteria, list_commands
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.storage.records.transcripts import RecordedWalk

_KINDS = ("path", "directive", "helper")  # A suite would show the agent what is asserted.


class Library(NamedTuple):
    files: Outputs
    grants: dict[str, list[Grant]]  # What each path's gates run or call.


def list_followed_paths(case: Document) -> list[str]:
    tests = map(strip_negations, list_assertions(case))
    return [test["follows"] for test in tests if "follows" in test]


def collect_library(revision: Revision, catalog: Catalog) -> Library:
    """Read every path, so that the agent has to choose as it would in the user's repository."""
    grants = {path: list(_list_gate_grants(revision, path)) for path in revision.names("path")}
    names = {CONFIG_FILE}
    for entry in _list_used_entries(catalog):
        names.update(_list_entry_files(revision, entry))
    for library in catalog.layout.libraries:
        # A copy is held to its pin as a whole.
        names.update(revision.source.files(library_folder(library)))
    models = [revision.model(name).grant for name in revision.config.get("models", {})]
    for grant in [*models, *(grant for listed in grants.values() for grant in listed)]:
        if isinstance(grant, Command):
            # A gate's script is no input of its approval, unless it is listed as one.
            names.update(revision.command(grant.arguments, grant.inputs).inputs)

    files = {}
    for name in sorted(names):
        real, node = resolve(revision.source, name)
        if node and node.kind == "file":
            content = revision.source.read(real)
            files[name] = Output("copy", content, name, is_executable=node.is_executable)
    return Library(files, grants)


def copy_approvals(library: Library, trust: Trust, folder: str) -> None:
    """Approve in a scratch repository what the clone has approved, and nothing else."""
    scratch_trust = Trust(locate(folder), lambda _: ())
    for grants in library.grants.values():
        for grant in filter(trust.allows, grants):
            scratch_trust.approve(grant)


def read_walks(folder: str) -> list[RecordedWalk]:
    """Return the walks on record in a scratch repository, the first first."""
    try:
        location = locate(folder)
        if location.top != folder:
            raise EffectError("the agent removed its repository, and its walks with it")
        with closing(Checkout(location)) as checkout:
            rows = checkout.records().list_walks()
    except SyncdError as error:
        raise EffectError(f"the agent's walks cannot be read: {error.message}") from None
    return [RecordedWalk(path=row["path"], status=row["status"]) for row in reversed(rows)]


def _list_gate_grants(revision: Revision, path: str) -> Iterator[Grant]:
    read_directive = partial(revision.document, "directive")
    for gate in build_gates(path, revision.document("path", path), read_directive):
        yield from list_commands(gate, revision.find_inputs)
        is_judged = any(criterion.is_judged for criterion in list_automatic_criteria(gate))
        if is_judged and "judge" in revision.config:
            yield revision.model(revision.config["judge"]).grant


def _list_used_entries(catalog: Catalog) -> Iterable[Entry]:
    """List the paths, and each definition that they lead to."""
    used: dict[str, Entry] = {}
    waiting = list(catalog.names["path"].values())
    while waiting:
        entry = waiting.pop()
        if entry.file in used or entry.left_out:
            continue
        used[entry.file] = entry
        for reference in entry.references:
            if reference.kind in _KINDS and reference.name in catalog.names[reference.kind]:
                waiting.append(catalog.names[reference.kind][reference.name])
    return used.values()


def _list_entry_files(revision: Revision, entry: Entry) -> Iterator[str]:
    yield entry.file
    for attachment in entry.attachments:
        yield attachment.path
        folder = posixpath.dirname(attachment.path)
        yield from (join_path(folder, name) for name in attachment.others)
    yield from revision.find_inputs([found.name for found in entry.references_to("input")])
