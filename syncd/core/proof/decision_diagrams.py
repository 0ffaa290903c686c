"""Sets of states as decision diagrams. A node asks about one key, and has a child for each class.

This is the proof's inner loop. Each operation is cached, and spends the budget only on new work.
"""

from collections.abc import Callable, Iterable, Sequence

from syncd.core.definitions.conditions.model import AllOf, Comparison, Condition, Not
from syncd.core.proof.budget import Budget
from syncd.core.proof.value_classes import Box, Key, Point

States = int  # a set of states, as the number of its top node; equal sets have equal numbers
NOTHING: States = 0
EVERYTHING: States = 1

Chooser = Callable[[Sequence[int]], int]  # picks one of a key's bits


class Diagrams:
    """The nodes of all the sets of one proof, and the operations on them."""

    def __init__(self, keys: Iterable[Key], budget: Budget) -> None:
        self.keys = {key.name: key for key in keys}
        self.budget = budget
        self._key_at = list(self.keys.values())  # by level
        self.full_box: Box = sum(key.mask for key in self._key_at)

        # By node. The first two are NOTHING and EVERYTHING, which lie below every key.
        self._level = [len(self._key_at)] * 2  # of the key that it asks about
        self._children: list[tuple[States, ...]] = [(), ()]
        self._support = [0, 0]  # the masks of all the keys that it depends on

        self._nodes: dict[tuple[int, tuple[States, ...]], States] = {}
        self._combinations: tuple[dict[tuple[States, States], States], ...] = ({}, {})
        self._complements = {NOTHING: EVERYTHING, EVERYTHING: NOTHING}
        self._restrictions: dict[tuple[States, Box], States] = {}
        self._preimages: dict[tuple[States, int], States] = {}
        self._exclusions: dict[States, int] = {EVERYTHING: 0}

    def build(self, condition: Condition) -> States:
        """Return the states in which `condition` holds."""
        if isinstance(condition, Comparison):
            key = self.keys[condition.key]
            children = tuple(int(condition.accepts(value)) for value in key.examples.values())
            return self._make_node(key.level, children)
        if isinstance(condition, Not):
            return self.complement(self.build(condition.part))

        absorbing = NOTHING if isinstance(condition, AllOf) else EVERYTHING
        result = self.complement(absorbing)
        # From the last key up, so that each part goes on top of the diagram and not under it all.
        parts = sorted(map(self.build, condition.parts), key=self._level.__getitem__, reverse=True)
        for part in parts:
            result = self._combine(absorbing, part, result)
        return result

    def intersect(self, left: States, right: States) -> States:
        return self._combine(NOTHING, left, right)

    def union(self, left: States, right: States) -> States:
        return self._combine(EVERYTHING, left, right)

    def complement(self, node: States) -> States:
        if node not in self._complements:
            children = tuple(map(self.complement, self._children[node]))
            self._complements[node] = self._make_node(self._level[node], children)
        return self._complements[node]

    def restrict(self, node: States, box: Box) -> States:
        """Return the simplest set that agrees with this one inside `box`, whatever lies outside."""
        support = self._support[node]
        box &= support
        if box == support:
            return node
        if (node, box) not in self._restrictions:
            inside = {
                bit: self.restrict(child, box) for bit, child in self._branches(node) if bit & box
            }
            distinct = set(inside.values())
            if len(distinct) == 1:
                self.budget.spend()
                result = distinct.pop()
            else:
                children = tuple(inside.get(bit, NOTHING) for bit, _ in self._branches(node))
                result = self._make_node(self._level[node], children)
            self._restrictions[node, box] = result
        return self._restrictions[node, box]

    def preimage(self, node: States, written: int) -> States:
        """Return the states that can land in this set when some keys get a class of `written`."""
        written &= self._support[node]
        if not written:
            return node
        if (node, written) not in self._preimages:
            if written & self._key_at[self._level[node]].mask:
                self.budget.spend()
                result = NOTHING
                for bit, child in self._branches(node):
                    if bit & written:
                        result = self.union(result, self.preimage(child, written))
            else:
                children = tuple(self.preimage(child, written) for child in self._children[node])
                result = self._make_node(self._level[node], children)
            self._preimages[node, written] = result
        return self._preimages[node, written]

    def bounding_box(self, node: States, box: Box) -> Box | None:
        """The smallest box around the part of this set that lies in `box`. None if no part does."""
        node = self.restrict(node, box)
        if node == NOTHING:
            return None
        return box & ~self._excluded_classes(node)

    def complexity(self, node: States) -> int:
        """How many classes a set tells apart."""
        return self._support[node].bit_count()

    def contains(self, node: States, point: Point) -> bool:
        while node > EVERYTHING:
            key = self._key_at[self._level[node]]
            node = self._children[node][key.bits.index(point & key.mask)]
        return node == EVERYTHING

    def pick_point(
        self, node: States, box: Box, open_keys: Iterable[Key], choose: Chooser
    ) -> Point | None:
        """Pick a point of this set in `box`, where only `open_keys` have more than one class."""
        node = self.restrict(node, box)
        if node == NOTHING:
            return None
        while node != EVERYTHING:
            options = {
                bit: child for bit, child in self._branches(node) if bit & box and child != NOTHING
            }
            bit = choose(list(options))
            box = (box & ~self._key_at[self._level[node]].mask) | bit
            node = options[bit]
        for key in open_keys:
            box = (box & ~key.mask) | choose([bit for bit in key.bits if bit & box])
        return box

    def _branches(self, node: States) -> Iterable[tuple[int, States]]:
        """Each class of the node's key, with its child."""
        return zip(self._key_at[self._level[node]].bits, self._children[node], strict=True)

    def _excluded_classes(self, node: States) -> int:
        """The classes that no state of this set has."""
        if node not in self._exclusions:
            here = 0
            below = self.full_box
            for bit, child in self._branches(node):
                if child == NOTHING:
                    here |= bit
                else:
                    below &= self._excluded_classes(child)
            self._exclusions[node] = here | below
        return self._exclusions[node]

    def _combine(self, absorbing: States, left: States, right: States) -> States:
        """Intersect two sets if `absorbing` is NOTHING, and unite them if it is EVERYTHING."""
        if left > right:
            left, right = right, left
        if left <= EVERYTHING or left == right:
            return absorbing if absorbing in (left, right) else right
        cache = self._combinations[absorbing]
        if (left, right) not in cache:
            level = min(self._level[left], self._level[right])
            width = len(self._key_at[level].bits)
            # A set that does not ask about this key is the same for each of its classes.
            lefts = self._children[left] if self._level[left] == level else (left,) * width
            rights = self._children[right] if self._level[right] == level else (right,) * width
            children = tuple(map(self._combine, (absorbing,) * width, lefts, rights))
            cache[left, right] = self._make_node(level, children)
        return cache[left, right]

    def _make_node(self, level: int, children: tuple[States, ...]) -> States:
        self.budget.spend(1 + len(children) // 4)
        if children.count(children[0]) == len(children):
            return children[0]
        if (level, children) not in self._nodes:
            self._nodes[level, children] = len(self._level)
            support = self._key_at[level].mask
            for child in children:
                support |= self._support[child]
            self._level.append(level)
            self._children.append(children)
            self._support.append(support)
        return self._nodes[level, children]
