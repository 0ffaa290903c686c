"""Ties drafts to each other and to the repository. A link that cannot be made is reported, and kept in `metadata`."""

from collections import defaultdict
from typing import Any

from syncd.base.cycles import cycles
from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.paths.build import full_helpers
from syncd.core.definitions.paths.model import Document
from syncd.exchange.aifp.fields import Complain, Fields, items, mapping
from syncd.exchange.aifp.flows import ANYWHERE, interaction, offer_from_anywhere
from syncd.exchange.aifp.helpers import helper_use, in_sequence
from syncd.exchange.aifp.read import Record
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key, as_name, is_empty, without_empty
from syncd.exchange.sources import Unconvertible

_MOST_SUGGESTED_FROM = 500


class Linker:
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
            offer_from_anywhere(self._drafts[key], offers)
        for key, uses in self._uses.items():
            self._drafts[key].document["helpers"] = in_sequence(uses)

    def _link_parents(self) -> None:
        parents = {}
        for draft in self._drafts.values():
            written = self._origins[draft.key].fields.get("parent_directive")
            if draft.kind == "directive" and not is_empty(written):
                try:
                    parents[draft.name] = self._reference("directive", as_name(written))
                except Unconvertible as error:
                    self._orphan(draft, error)
        new = {
            name: parent for name, parent in parents.items() if self._is_new(("directive", name))
        }
        # First as the source has them, so that a second import drafts the same; then as the repository will.
        for graph in (parents, new | self._destination.parents()):
            for cycle in list(cycles(graph)):
                mine = [name for name in cycle if graph is parents or name in new]
                if mine and all(name in parents for name in mine):
                    del parents[cut := min(mine)]
                    message = f"it would be its own ancestor, through {some(sorted(cycle))}"
                    self._orphan(
                        self._drafts["directive", cut],
                        Unconvertible(message, "remove one of these parents"),
                    )
        for name, parent in parents.items():
            self._drafts["directive", name].document["parent"] = parent

    def _orphan(self, draft: Draft, error: Unconvertible) -> None:
        record = self._origins[draft.key]
        draft.document.setdefault("metadata", {})["parent_directive"] = record.fields[
            "parent_directive"
        ]
        self._lost(record, "its parent", error, draft)

    def _link_flow(self, flow: Record) -> None:
        fields = Fields(flow.fields, self._complainer(flow))
        ends: list[Key] = []
        try:
            source = fields.need(
                "from_directive", lambda name: None if name == ANYWHERE else as_name(name)
            )
            ends += [("directive", source)] if source else []
            target = fields.need("to_directive", as_name)
            ends.append(("directive", target))
            link = interaction(target, fields)
            if source:
                self._add_interaction(("directive", source), link)
            else:
                self._add_offer(("directive", target), link)
        except Unconvertible as error:
            keeper = next((self._drafts[key] for key in ends if key in self._drafts), None)
            if keeper:
                keeper.preserve("unconverted_flows", without_empty(flow.fields))
            self._lost(flow, "the flow", error, keeper)

    def _add_interaction(self, source: Key, link: Document) -> None:
        self._reference("directive", link["directive"])
        if draft := self._holder(
            source, link in self._destination.document(source).get("interactions", ())
        ):
            draft.document.setdefault("interactions", []).append(link)
            draft.counts["flows"] += 1

    def _add_offer(self, target: Key, link: Document) -> None:
        if draft := self._holder(
            target, _is_offered(self._destination.document(target), link.get("when", True))
        ):
            self._offers[target].append(link)
            draft.counts["flows"] += 1

    def _link_helper(self, helper: Draft) -> None:
        record = self._origins[helper.key]
        written = record.fields.get("used_by_directives")
        try:
            links = [] if is_empty(written) else items(written)
        except Unconvertible:
            links = [written]
        for place, link in enumerate(links, 1):
            try:
                self._add_use(helper, link, self._complainer(record, f"link {place}: "))
            except Unconvertible as error:
                helper.preserve(
                    "used_by_directives", without_empty(link) if isinstance(link, dict) else link
                )
                self._lost(record, f"link {place}", error, helper)

    def _add_use(self, helper: Draft, link: Any, complain: Complain) -> None:
        fields = Fields(
            {"directive_name": link} if isinstance(link, str) else mapping(link), complain
        )
        user = ("directive", fields.need("directive_name", as_name))
        use = helper_use(helper.name, fields)
        there = [_unordered(one) for one in full_helpers(self._destination.document(user))]
        if draft := self._holder(user, _unordered(use) in there):
            self._uses[user].append(use)
            draft.counts["helper_links"] += 1

    def _holder(self, key: Key, has_it: bool) -> Draft | None:
        """The draft that a link is written into, or None if the repository has that link already."""
        if key in self._drafts or has_it:
            return self._drafts.get(key)
        if entry := self._destination.existing.get(key):
            hint = "add it there by hand, or delete that file and import all the sources in one run"
            raise Unconvertible(f"it belongs in {entry.file}, which an import never changes", hint)
        raise self._unknown(*key)

    def _reference(self, kind: str, name: str) -> str:
        entry = self._destination.existing.get((kind, name))
        if entry and entry.is_user:
            message = f"`{name}` is a user {kind} here, and a core directive cannot refer to it"
            raise Unconvertible(message, f"move {entry.file} out of user/, or rename it")
        if not entry and (kind, name) not in self._drafts:
            raise self._unknown(kind, name)
        return name

    def _unknown(self, kind: str, name: str) -> Unconvertible:
        if (kind, name) in self._origins:
            return Unconvertible(
                f"the {kind} `{name}` could not be converted", "mend that record first"
            )
        known = [
            one
            for its_kind, one in (*self._drafts, *self._destination.existing)
            if its_kind == kind
        ]
        hint = did_you_mean(
            name, known[:_MOST_SUGGESTED_FROM], "import the file that defines it in the same run"
        )
        return Unconvertible(f"there is no {kind} `{name}`", hint)

    def _is_new(self, key: Key) -> bool:
        return key not in self._destination.existing

    def _complainer(self, record: Record, prefix: str = "") -> Complain:
        return lambda error: self.problems.append(
            Unconvertible(prefix + error.message, error.hint).problem(record.file, record.label)
        )

    def _lost(self, record: Record, what: str, error: Unconvertible, keeper: Draft | None) -> None:
        kept = (
            f"; it is kept in the `metadata` of {keeper.name}"
            if keeper and self._is_new(keeper.key)
            else ""
        )
        self._complainer(record, f"{what} was not linked: ")(
            Unconvertible(error.message + kept, error.hint)
        )


def _unordered(use: Document) -> Document:
    return use | {"sequence_order": None}


def _is_offered(directive: Document, when: object) -> bool:
    written = directive.get("available_when")
    if isinstance(written, str) and when in written.split(" or "):
        return True
    return written in (True, when) or (isinstance(written, dict) and when in written.get("any", ()))
