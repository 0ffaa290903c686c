"""Sets of states as decision diagrams. A set is a number, and equal sets have equal numbers."""

from collections.abc import Callable, Iterable, Sequence

from syncd.core.definitions.conditions.model import AllOf, Comparison, Condition, Not
from syncd.core.proof.budget import Budget
from syncd.core.proof.value_classes import Key

NOTHING, EVERYTHING = 0, 1

Chooser = Callable[[Sequence[int]], int]


class Sets:
    def __init__(self, keys: Iterable[Key], budget: Budget) -> None:
        self.keys = {key.name: key for key in keys}
        self.budget = budget
        self._ordered = list(self.keys.values())
        self.any_state = sum(key.field for key in self._ordered)
        self._level = [len(self._ordered)] * 2  # the number of the key that each node asks about
        self._children: list[tuple[int, ...]] = [(), ()]
        self._support = [0, 0]  # the fields of all the keys that each node depends on
        self._known: dict[tuple[int, tuple[int, ...]], int] = {}
        self._combined: tuple[dict[tuple[int, int], int], ...] = ({}, {})
        self._opposites = {NOTHING: EVERYTHING, EVERYTHING: NOTHING}
        self._narrowed: dict[tuple[int, int], int] = {}
        self._quantified: dict[tuple[int, int], int] = {}
        self._hulls: dict[int, int] = {EVERYTHING: 0}

    def where(self, condition: Condition) -> int:
        if isinstance(condition, Comparison):
            key = self.keys[condition.key]
            return self._node(
                key.number, tuple(int(condition.accepts(one)) for one in key.examples.values())
            )
        if isinstance(condition, Not):
            return self.opposite(self.where(condition.part))
        decisive = NOTHING if isinstance(condition, AllOf) else EVERYTHING
        result = 1 - decisive
        # From the last key up, so that each part is put on top of the diagram and not under all of it.
        for part in sorted(
            map(self.where, condition.parts), key=self._level.__getitem__, reverse=True
        ):
            result = self._combine(decisive, part, result)
        return result

    def both(self, one: int, other: int) -> int:
        return self._combine(NOTHING, one, other)

    def either(self, one: int, other: int) -> int:
        return self._combine(EVERYTHING, one, other)

    def opposite(self, node: int) -> int:
        if node not in self._opposites:
            self._opposites[node] = self._node(
                self._level[node], tuple(map(self.opposite, self._children[node]))
            )
        return self._opposites[node]

    def within(self, node: int, box: int) -> int:
        """The simplest set that agrees with this one inside the box. It says nothing about states outside."""
        support = self._support[node]
        box &= support
        if box == support:
            return node
        if (node, box) not in self._narrowed:
            inside = {
                bit: self.within(child, box) for bit, child in self._branches(node) if bit & box
            }
            if len(distinct := set(inside.values())) == 1:
                self.budget.spend()
                self._narrowed[node, box] = distinct.pop()
            else:
                children = tuple(inside.get(bit, NOTHING) for bit, _ in self._branches(node))
                self._narrowed[node, box] = self._node(self._level[node], children)
        return self._narrowed[node, box]

    def before(self, node: int, written: int) -> int:
        """The states that can land in this set when some keys are given one of the classes in `written`."""
        written &= self._support[node]
        if not written:
            return node
        if (node, written) not in self._quantified:
            if written & self._ordered[self._level[node]].field:
                self.budget.spend()
                result = NOTHING
                for bit, child in self._branches(node):
                    if bit & written:
                        result = self.either(result, self.before(child, written))
            else:
                children = tuple(self.before(child, written) for child in self._children[node])
                result = self._node(self._level[node], children)
            self._quantified[node, written] = result
        return self._quantified[node, written]

    def hull(self, node: int, box: int) -> int | None:
        """The smallest box around the part of this set that lies in `box`; None if no part does."""
        node = self.within(node, box)
        return None if node == NOTHING else box & ~self._excluded(node)

    def width(self, node: int) -> int:
        """How many classes a set tells apart, as a measure of how complex it is."""
        return self._support[node].bit_count()

    def has(self, node: int, point: int) -> bool:
        while node > EVERYTHING:
            node = next(child for bit, child in self._branches(node) if bit & point)
        return node == EVERYTHING

    def pick(self, node: int, box: int, open_keys: Iterable[Key], choose: Chooser) -> int | None:
        """A point of this set inside a box in which only `open_keys` have more than one class."""
        node = self.within(node, box)
        if node == NOTHING:
            return None
        while node != EVERYTHING:
            ways = {
                bit: child for bit, child in self._branches(node) if bit & box and child != NOTHING
            }
            bit = choose(list(ways))
            box = box & ~self._ordered[self._level[node]].field | bit
            node = ways[bit]
        for key in open_keys:
            box = box & ~key.field | choose([bit for bit in key.bits if bit & box])
        return box

    def _branches(self, node: int) -> Iterable[tuple[int, int]]:
        return zip(self._ordered[self._level[node]].bits, self._children[node], strict=True)

    def _excluded(self, node: int) -> int:
        """The classes that no state of this set has."""
        if node not in self._hulls:
            shut = sum(bit for bit, child in self._branches(node) if child == NOTHING)
            shared = self.any_state
            for child in self._children[node]:
                if child != NOTHING:
                    shared &= self._excluded(child)
            self._hulls[node] = shut | shared
        return self._hulls[node]

    def _combine(self, decisive: int, one: int, other: int) -> int:
        if one > other:
            one, other = other, one
        if one <= EVERYTHING or one == other:
            return decisive if decisive in (one, other) else other
        done = self._combined[decisive]
        if (one, other) not in done:
            level = min(self._level[one], self._level[other])
            width = len(self._ordered[level].bits)
            left = self._children[one] if self._level[one] == level else (one,) * width
            right = self._children[other] if self._level[other] == level else (other,) * width
            done[one, other] = self._node(
                level, tuple(map(self._combine, (decisive,) * width, left, right))
            )
        return done[one, other]

    def _node(self, level: int, children: tuple[int, ...]) -> int:
        self.budget.spend(1 + len(children) // 4)
        if children.count(children[0]) == len(children):
            return children[0]
        if (level, children) not in self._known:
            self._known[level, children] = len(self._level)
            support = self._ordered[level].field
            for child in children:
                support |= self._support[child]
            self._level.append(level)
            self._children.append(children)
            self._support.append(support)
        return self._known[level, children]
