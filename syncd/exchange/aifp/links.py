"""Ties drafts to each other and to the repository: by parents, flows and the uses of helpers."""

from collections import defaultdict
from functools import partial
from typing import Any

from syncd.base.cycles import find_parent_cycles
from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_helpers
from syncd.exchange.aifp.fields import Fields, ReportError, read_list, read_object
from syncd.exchange.aifp.flows import apply_offers, build_interaction, has_offer, read_flow_source
from syncd.exchange.aifp.helpers import build_use, order_uses
from syncd.exchange.aifp.read import Record
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key, drop_empty, is_empty, read_name
from syncd.exchange.problems import Unconvertible

_MOST_NAMES_TO_SUGGEST_FROM = 500


class Linker:
    """Writes links into drafts. One that cannot be made is reported, and kept in `metadata`."""

    def __init__(
        self, drafts: dict[Key, Draft], origins: dict[Key, Record], destination: Destination
    ) -> None:
        self.problems: list[ImportProblem] = []
        self._drafts = drafts
        self._origins = origins
        self._destination = destination
        self._offers: dict[Key, list[Document]] = defaultdict(list)
        self._uses: dict[Key, list[Document]] = defaultdict(list)

    def link(self, flows: list[Record]) -> None:
        self._link_parents()
        for flow in flows:
            self._link_flow(flow)
        for draft in self._drafts.values():
            if draft.kind == "helper":
                self._link_helper(draft)
        for key, offers in self._offers.items():
            apply_offers(self._drafts[key], offers)
        for key, uses in self._uses.items():
            self._drafts[key].document["helpers"] = order_uses(uses)

    def _link_parents(self) -> None:
        parents = self._read_parents()
        new_parents = {
            name: parent for name, parent in parents.items() if self._is_new(Key("directive", name))
        }
        # First as the source has them, so that a second import drafts the same.
        for cycle in list(find_parent_cycles(parents)):
            self._break_cycle(parents, min(cycle), cycle)
        # Then as the repository will have them.
        for cycle in find_parent_cycles(new_parents | self._destination.list_parents()):
            new_names = [name for name in cycle if name in new_parents]
            if new_names and all(name in parents for name in new_names):
                self._break_cycle(parents, min(new_names), cycle)
        for name, parent in parents.items():
            self._drafts[Key("directive", name)].document["parent"] = parent

    def _read_parents(self) -> dict[str, str]:
        parents = {}
        for draft in self._drafts.values():
            written = self._origins[draft.key].fields.get("parent_directive")
            if draft.kind != "directive" or is_empty(written):
                continue
            try:
                parent = read_name(written)
                self._require_core_directive(parent)
                parents[draft.name] = parent
            except Unconvertible as error:
                self._leave_without_parent(draft, error)
        return parents

    def _break_cycle(self, parents: dict[str, str], child: str, cycle: list[str]) -> None:
        del parents[child]
        message = f"it would be its own ancestor, through {some(sorted(cycle))}"
        error = Unconvertible(message, "remove one of these parents")
        self._leave_without_parent(self._drafts[Key("directive", child)], error)

    def _leave_without_parent(self, draft: Draft, error: Unconvertible) -> None:
        record = self._origins[draft.key]
        draft.set_metadata("parent_directive", record.fields["parent_directive"])
        self._report_unlinked(record, "its parent", error, kept_in=draft)

    def _link_flow(self, flow: Record) -> None:
        fields = Fields(flow.fields, partial(self._report, flow, ""))
        source = None
        target = None
        try:
            source = fields.take_required("from_directive", read_flow_source)
            target = fields.take_required("to_directive", read_name)
            interaction = build_interaction(target, fields)
            if source:
                self._add_interaction(Key("directive", source), interaction)
            else:
                self._add_offer(Key("directive", target), interaction)
        except Unconvertible as error:
            draft = self._find_directive(source) or self._find_directive(target)
            if draft:
                draft.append_to_metadata("unconverted_flows", drop_empty(flow.fields))
            self._report_unlinked(flow, "the flow", error, kept_in=draft)

    def _add_interaction(self, source: Key, interaction: Document) -> None:
        self._require_core_directive(interaction["directive"])
        if source in self._drafts:
            draft = self._drafts[source]
            draft.document.setdefault("interactions", []).append(interaction)
            draft.counts["flows"] += 1
        elif interaction not in self._destination.read_document(source).get("interactions", ()):
            raise self._explain_missing_draft(source)

    def _add_offer(self, target: Key, offer: Document) -> None:
        if target in self._drafts:
            self._offers[target].append(offer)
            self._drafts[target].counts["flows"] += 1
        elif not has_offer(self._destination.read_document(target), offer):
            raise self._explain_missing_draft(target)

    def _link_helper(self, helper: Draft) -> None:
        record = self._origins[helper.key]
        for position, link in enumerate(_list_links(record), 1):
            try:
                self._add_use(helper, link, partial(self._report, record, f"link {position}: "))
            except Unconvertible as error:
                kept = drop_empty(link) if isinstance(link, dict) else link
                helper.append_to_metadata("used_by_directives", kept)
                self._report_unlinked(record, f"link {position}", error, kept_in=helper)

    def _add_use(self, helper: Draft, link: Any, report: ReportError) -> None:
        written = {"directive_name": link} if isinstance(link, str) else read_object(link)
        fields = Fields(written, report)
        directive = Key("directive", fields.take_required("directive_name", read_name))
        use = build_use(helper.name, fields)
        if directive in self._drafts:
            self._uses[directive].append(use)
            self._drafts[directive].counts["helper_links"] += 1
        elif not _has_use(self._destination.read_document(directive), use):
            raise self._explain_missing_draft(directive)

    def _find_directive(self, name: str | None) -> Draft | None:
        return self._drafts.get(Key("directive", name)) if name else None

    def _require_core_directive(self, name: str) -> None:
        key = Key("directive", name)
        entry = self._destination.existing.get(key)
        if entry and entry.is_user:
            message = f"`{name}` is a user directive here, and a core directive cannot refer to it"
            raise Unconvertible(message, f"move {entry.file} out of user/, or rename it")
        if not entry and key not in self._drafts:
            raise self._explain_unknown(key)

    def _explain_missing_draft(self, key: Key) -> Unconvertible:
        """Say why a link cannot be written into a definition that is not being imported."""
        entry = self._destination.existing.get(key)
        if entry is None:
            return self._explain_unknown(key)
        return Unconvertible(
            f"it belongs in {entry.file}, which an import never changes",
            "add it there by hand, or delete that file and import all the sources in one run",
        )

    def _explain_unknown(self, key: Key) -> Unconvertible:
        if key in self._origins:
            message = f"the {key.kind} `{key.name}` could not be converted"
            return Unconvertible(message, "mend that record first")
        known = (*self._drafts, *self._destination.existing)
        names = [other.name for other in known if other.kind == key.kind]
        hint = did_you_mean(
            key.name,
            names[:_MOST_NAMES_TO_SUGGEST_FROM],
            "import the file that defines it in the same run",
        )
        return Unconvertible(f"there is no {key.kind} `{key.name}`", hint)

    def _is_new(self, key: Key) -> bool:
        return key not in self._destination.existing

    def _report_unlinked(
        self, record: Record, what: str, error: Unconvertible, kept_in: Draft | None
    ) -> None:
        if kept_in and self._is_new(kept_in.key):
            error = error.with_suffix(f"; it is kept in the `metadata` of {kept_in.name}")
        self._report(record, f"{what} was not linked: ", error)

    def _report(self, record: Record, prefix: str, error: Unconvertible) -> None:
        self.problems.append(error.with_prefix(prefix).to_problem(record.file, record.label))


def _list_links(helper: Record) -> list[Any]:
    written = helper.fields.get("used_by_directives")
    if is_empty(written):
        return []
    try:
        return read_list(written)
    except Unconvertible:
        return [written]


def _has_use(directive: Document, use: Document) -> bool:
    """Return whether a directive has this use of a helper, at any place in its order."""
    no_order = {"sequence_order": None}
    return any(existing | no_order == use | no_order for existing in expand_helpers(directive))
