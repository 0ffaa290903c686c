"""What changed in a path together with its directives, which is what a walk is pinned to."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from syncd.base.replies.reviews import Weakening
from syncd.base.wording import some
from syncd.core.definitions.chains.build import build_gates
from syncd.core.definitions.chains.model import Gate, is_chain
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import WALKED_PATHS, build_path, expand_steps
from syncd.core.definitions.scopes import Scope, build_scope
from syncd.core.diff.calls import AlignedPaths
from syncd.core.diff.changes import describe_change
from syncd.core.diff.gates import list_outweighed_criteria
from syncd.core.diff.scopes import Widening, find_wider_scopes
from syncd.core.formats.scalars import same


class WholePath(NamedTuple):
    """A path or a chain, and the directives that it names."""

    name: str
    document: Document
    directives: Mapping[str, Document]

    def index_gates(self) -> dict[str, Gate]:
        """Build the gate of each step or contract, by its id."""
        path = self.document
        parts = path["contracts"] if is_chain(path) else expand_steps(path)
        gates = build_gates(self.name, path, self.directives.__getitem__)
        return {part["id"]: gate for part, gate in zip(parts, gates, strict=True)}


class JointWeakening(NamedTuple):
    """A weakening that neither a path nor a directive shows by itself."""

    weakening: Weakening
    step: str | None = None  # The step or contract that it is about, if it is about one.
    cause: Widening | tuple[str, ...] = ()  # A wider scope, or the criteria that are outweighed.


def list_weakenings(old: WholePath, new: WholePath) -> list[Weakening]:
    """List all the ways in which `new` asks less of a walk than `old`, or something else."""
    pairs = [("path", new.name, old.document, new.document)]
    for name, directive in new.directives.items():
        if name in old.directives:
            pairs.append(("directive", name, old.directives[name], directive))
    weakenings = [
        Weakening(kind=kind, name=name, text=difference.text, diff=difference.diff)
        for kind, name, before, after in pairs
        for difference in describe_change(kind, name, before, after)
        if difference.weakens
    ]
    weakenings += [joint.weakening for joint in find_joint_weakenings(old, new)]

    old_walked = old.document.get(WALKED_PATHS, {})
    for name, path in new.document.get(WALKED_PATHS, {}).items():
        if name in old_walked:
            before = WholePath(name, old_walked[name], old.directives)
            found = list_weakenings(before, WholePath(name, path, new.directives))
            weakenings += [weakening for weakening in found if weakening not in weakenings]
    return weakenings


def find_joint_weakenings(old: WholePath, new: WholePath) -> Iterator[JointWeakening]:
    if is_chain(old.document) != is_chain(new.document):
        return
    if is_chain(new.document):
        yield from _find_outweighed_criteria(old, new, "contract")
        return
    paths = AlignedPaths(old.document, new.document)
    old = old._replace(document=paths.old)
    new = new._replace(document=paths.new)
    yield from _find_outweighed_criteria(old, new, "step")
    yield from map(JointWeakening, _find_supplied_keys(old, new))
    for step, widening in find_wider_scopes(_index_scopes(old), _index_scopes(new)).items():
        text = f"step {step} {widening.describe()}"
        weakening = Weakening(kind="path", name=new.name, text=text, diff=None)
        yield JointWeakening(weakening, step, widening)


def _find_outweighed_criteria(
    old: WholePath, new: WholePath, noun: str
) -> Iterator[JointWeakening]:
    old_gates = old.index_gates()
    for step, gate in new.index_gates().items():
        outweighed = list_outweighed_criteria(old_gates[step], gate) if step in old_gates else []
        if outweighed:
            text = f"{noun} {step}: its gate can now pass without {some(outweighed)}"
            weakening = Weakening(kind="path", name=new.name, text=text, diff=None)
            yield JointWeakening(weakening, step, tuple(outweighed))


def _index_scopes(path: WholePath) -> dict[str, Scope]:
    return {step["id"]: build_scope(step, path.directives) for step in expand_steps(path.document)}


def _find_supplied_keys(old: WholePath, new: WholePath) -> Iterator[Weakening]:
    """Find the directives that have begun to set a key that held a walk back."""
    required: set[str] = set()
    awaited: set[str] = set()
    for step in build_path(*old).steps.values():
        required.update(list_condition_keys(step.directive.requires))
        awaited.update(list_condition_keys(step.waits_for))

    for name, directive in new.directives.items():
        supplied = _list_newly_set_keys(old.directives.get(name, {}), directive)
        # A new step may meet a requirement by doing the work. A wait is for someone else to end.
        needed = required | awaited if name in old.directives else awaited
        keys = sorted(supplied & needed)
        if keys:
            text = f"it now supplies {some(keys)}, which a step needs"
            yield Weakening(kind="directive", name=name, text=text, diff=None)


def _list_newly_set_keys(old: Document, new: Document) -> set[str]:
    products = old.get("produces_state", {})
    produced = {
        key
        for key, value in new.get("produces_state", {}).items()
        if not same(products.get(key), value)
    }
    reported = set(new.get("reports_state", {}))
    return produced | reported.difference(old.get("reports_state", {}), products)
