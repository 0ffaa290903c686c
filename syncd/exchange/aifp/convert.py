"""From AIFP's records to files that pass `syncd check`."""

from copy import deepcopy

from syncd.base.replies.imports import ImportProblem
from syncd.exchange.aifp.directives import draft_directive
from syncd.exchange.aifp.fields import Fields
from syncd.exchange.aifp.helpers import draft_helper
from syncd.exchange.aifp.links import Linker
from syncd.exchange.aifp.read import Record
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key
from syncd.exchange.sources import Sources, Unconvertible

COUNTED = ("directives", "flows", "helpers", "helper_links")


def convert(
    records: list[Record], sources: Sources, destination: Destination, problems: list[ImportProblem]
) -> list[tuple[Draft, bytes]]:
    drafts, origins = _draft_all(
        [record for record in records if record.kind != "flow"], sources, problems
    )
    flows = [record for record in records if record.kind == "flow"]
    failed = {key: _no_place(file) for key, file in destination.place(drafts.values()).items()}
    # A definition that fails takes the links to it along, so the others are linked again without it.
    while True:
        for key, error in failed.items():
            problems.append(error.problem(origins[key].file, origins[key].label))
            del drafts[key]
        linked = deepcopy(drafts)
        linker = Linker(linked, origins, destination)
        linker.link(flows)
        rendered, failed = _render_all(linked)
        if not failed:
            problems += linker.problems
            return rendered


def _draft_all(
    records: list[Record], sources: Sources, problems: list[ImportProblem]
) -> tuple[dict[Key, Draft], dict[Key, Record]]:
    """The drafts, and the record behind each name, also where that record gave no draft."""
    drafts: dict[Key, Draft] = {}
    origins: dict[Key, Record] = {}
    for record in records:
        complaints: list[Unconvertible] = []
        fields = Fields(record.fields, complaints.append)
        try:
            draft = (
                draft_helper(fields)
                if record.kind == "helper"
                else draft_directive(fields, sources, record.file)
            )
            if draft.key in drafts:
                first = origins[draft.key]
                raise Unconvertible(
                    f"its name is taken by {first.label} in {first.file}", "rename one of them"
                )
            draft.counts[f"{draft.kind}s"] = 1
            drafts[draft.key], origins[draft.key] = draft, record
        except Unconvertible as error:
            complaints = [Unconvertible(f"not imported: {error.message}", error.hint)]
            origins.setdefault((record.kind, str(record.fields.get("name"))), record)
        problems += (complaint.problem(record.file, record.label) for complaint in complaints)
    return drafts, origins


def _render_all(
    drafts: dict[Key, Draft],
) -> tuple[list[tuple[Draft, bytes]], dict[Key, Unconvertible]]:
    rendered, failed = [], {}
    for key, draft in drafts.items():
        try:
            rendered.append((draft, draft.render()))
        except Unconvertible as error:
            failed[key] = Unconvertible(f"not imported: {error.message}", error.hint)
    return rendered, failed


def _no_place(file: str) -> Unconvertible:
    message = f"not imported: {file} is ignored, is taken by something else, or lies behind a link"
    return Unconvertible(
        message, "see .gitignore and `ignore` in .syncd.yaml, or move what is in the way"
    )
