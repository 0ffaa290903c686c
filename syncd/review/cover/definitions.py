"""Holds a walk's definitions against those that the base has had since the walk began."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from syncd.base.wording import some
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.scopes import Scope
from syncd.core.diff.whole_paths import WholePath, list_weakenings
from syncd.evals.suite import find_judge
from syncd.gates.scripts import hash_scripts, is_written_by_a_step
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.review.cover.renamed import RenamedBase
from syncd.review.cover.walks import RecordedWalk
from syncd.review.whole_paths import find_whole_path
from syncd.storage.git import history
from syncd.storage.git.branches import Branch
from syncd.storage.git.diffs import find_commit_before, find_diff_base
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.snapshots import Snapshot

# Says how something that a walk did was weaker than a revision asks, or None if it was not.
_Comparison = Callable[[Revision], str | None]


class BaseDefinitions:
    """The versions of the base's definitions. Each is loaded only if the newer ones will not do."""

    def __init__(self, checkout: Checkout, branch: Branch) -> None:
        self._checkout = checkout
        self._branch = branch
        self.load = cache(self._load_revision)
        self._renamed = RenamedBase(checkout, branch)

    def find_weakness(self, walk: RecordedWalk) -> str | None:
        """Return how a step of the walk was held to less than by any of those versions."""
        list_older = cache(lambda: self._list_older_commits(walk))
        for compare in self._list_comparisons(walk):
            weakness = compare(self.load(self._branch.base_tip))
            if weakness and all(compare(self.load(commit)) for commit in list_older()):
                return weakness
        return None

    def _list_comparisons(self, walk: RecordedWalk) -> Iterator[_Comparison]:
        seen = set()
        for record in walk.records[1:]:
            if record.walk is None or record.type in ("state", "refresh"):
                continue
            snapshot = walk.index.snapshot(record.walk.snapshot)
            if snapshot is None:
                yield lambda _: "its definitions are redacted or missing"
                return
            if record.walk.snapshot not in seen:
                seen.add(record.walk.snapshot)
                yield partial(self._compare_path_by_any_names, snapshot)
            if record.evaluation and record.outcome == "success" and record.work:
                yield partial(self._compare_scripts, walk, snapshot, record)
                yield partial(_compare_judge, walk, record)

    def _compare_path_by_any_names(self, snapshot: Snapshot, base: Revision) -> str | None:
        """A walk may have come before the branch's renames, or after them."""
        weakness = _compare_path(snapshot, find_whole_path(base, snapshot.path.name))
        if weakness is None or base is not self.load(self._branch.base_tip):
            return weakness
        renamed = self._renamed.load_path(snapshot.path.name)
        return _compare_path(snapshot, renamed) if renamed else weakness

    def _compare_scripts(
        self, walk: RecordedWalk, snapshot: Snapshot, record: ProjectRecord, base: Revision
    ) -> str | None:
        assert record.work is not None and record.step is not None
        ran = record.work.scripts
        if ran is None:
            return None
        gate = build_step_gate(snapshot.document, record.step, snapshot.directives)
        expected = hash_scripts(base, gate)
        at_head = hash_scripts(self.load(self._branch.head), gate)
        name = snapshot.path.name
        path = find_whole_path(base, name) or self._renamed.load_path(name)
        changed = []
        for script in sorted({script for script, _ in ran.items() ^ expected.items()}):
            is_delivered = script in walk.work.changes or ran.get(script) == at_head.get(script)
            # By the base's scopes, since to narrow `*` to the script would be no weakening.
            is_step_work = path and is_written_by_a_step(script, path.document, path.directives)
            if not (is_delivered and (is_step_work or Scope(gate.deliverables).names(script))):
                changed.append(script)
        if not changed:
            return None
        return f"the gate of {record.step} ran another {some(changed)} than the base has"

    def _list_older_commits(self, walk: RecordedWalk) -> list[str]:
        """List the base's commits with other definitions, back to when the walk began."""
        tip = self._branch.base_tip
        first = self._find_first_commit(walk)
        scripts = [
            script for record in walk.records if record.work for script in record.work.scripts or ()
        ]
        files = [CONFIG_FILE, *Layout(dict(self.load(tip).config)).folders(), *scripts]
        return [first, *history.list_commits_touching(self._checkout.location, files, first, tip)]

    def _find_first_commit(self, walk: RecordedWalk) -> str:
        """Return the commit that the base was at when the walk began."""
        store = self._checkout.store
        tip = self._branch.base_tip
        by_time = find_commit_before(store, tip, walk.started)
        if not (walk.base and store.has(walk.base)):
            return by_time or self._branch.merge_base
        known = find_diff_base(store, walk.base, tip) or tip
        # The walk's clone may not have fetched for a while.
        was_behind = by_time is not None and history.is_later(store.location, by_time, known)
        return by_time if by_time and was_behind else known

    def _load_revision(self, commit: str) -> Revision:
        return load_revision_quietly(self._checkout, commit)


def _compare_path(snapshot: Snapshot, path: WholePath | None) -> str | None:
    name = snapshot.path.name
    if path is None:
        return f"the base has no path {name}"
    weakenings = list_weakenings(path, WholePath(name, snapshot.document, snapshot.directives))
    if not weakenings:
        return None
    first = weakenings[0]
    return f"its definitions were weaker than the base's ({first['name']}: {first['text']})"


def _compare_judge(walk: RecordedWalk, record: ProjectRecord, base: Revision) -> str | None:
    evaluation = walk.index.chains.find_evaluation(record.evaluation or "")
    if evaluation is None or evaluation.model is None:
        return None
    judge = find_judge(base)
    if judge is None or judge.label == evaluation.model:
        return None
    return f"{record.step} was judged by {evaluation.model}, and the base's judge is {judge.label}"
