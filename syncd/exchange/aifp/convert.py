"""Turns AIFP's records into files that pass `syncd check`."""

from copy import deepcopy

from syncd.base.replies.imports import ImportProblem
from syncd.exchange.aifp.directives import draft_directive
from syncd.exchange.aifp.fields import Fields
from syncd.exchange.aifp.helpers import draft_helper
from syncd.exchange.aifp.links import Linker
from syncd.exchange.aifp.read import Record
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key, RenderedDraft
from syncd.exchange.problems import Unconvertible
from syncd.exchange.sources import Sources


def convert_records(
    records: list[Record], sources: Sources, destination: Destination, problems: list[ImportProblem]
) -> list[RenderedDraft]:
    converter = _Converter(sources, destination, problems)
    for record in records:
        if record.kind != "flow":
            converter.add_definition(record)
    converter.choose_files()
    return converter.link_and_render([record for record in records if record.kind == "flow"])


class _Converter:
    def __init__(
        self, sources: Sources, destination: Destination, problems: list[ImportProblem]
    ) -> None:
        self._sources = sources
        self._destination = destination
        self._problems = problems
        self._drafts: dict[Key, Draft] = {}
        # The record behind each name, also where that record gave no draft.
        self._origins: dict[Key, Record] = {}

    def add_definition(self, record: Record) -> None:
        field_errors: list[Unconvertible] = []
        try:
            draft = self._draft_definition(record, Fields(record.fields, field_errors.append))
        except Unconvertible as error:
            self._origins.setdefault(Key(record.kind, str(record.fields.get("name"))), record)
            self._report_refusal(record, error)
            return
        draft.counts[f"{draft.kind}s"] = 1
        self._drafts[draft.key] = draft
        self._origins[draft.key] = record
        self._problems += [error.to_problem(record.file, record.label) for error in field_errors]

    def choose_files(self) -> None:
        for key, error in self._destination.choose_files(self._drafts.values()).items():
            self._drop_draft(key, error)

    def link_and_render(self, flows: list[Record]) -> list[RenderedDraft]:
        # A definition that fails takes the links to it along, so the rest are linked again.
        while True:
            linked = deepcopy(self._drafts)
            linker = Linker(linked, self._origins, self._destination)
            linker.link(flows)
            rendered = []
            for draft in linked.values():
                try:
                    rendered.append(RenderedDraft(draft, draft.render()))
                except Unconvertible as error:
                    self._drop_draft(draft.key, error)
            if len(rendered) == len(linked):
                self._problems += linker.problems
                return rendered

    def _draft_definition(self, record: Record, fields: Fields) -> Draft:
        if record.kind == "helper":
            draft = draft_helper(fields)
        else:
            draft = draft_directive(fields, self._sources, record.file)
        if draft.key in self._drafts:
            first = self._origins[draft.key]
            message = f"its name is taken by {first.label} in {first.file}"
            raise Unconvertible(message, "rename one of them")
        return draft

    def _drop_draft(self, key: Key, error: Unconvertible) -> None:
        del self._drafts[key]
        self._report_refusal(self._origins[key], error)

    def _report_refusal(self, record: Record, error: Unconvertible) -> None:
        refusal = error.with_prefix("not imported: ")
        self._problems.append(refusal.to_problem(record.file, record.label))
