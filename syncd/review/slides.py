"""Finds a fall in a suite's results that is spread over several merges, and too small in each."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from syncd.base.replies.evals import Comparison, Iteration
from syncd.base.replies.reviews import Slide
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.source import join_path
from syncd.core.engine.scores.slides import find_slide_start
from syncd.evals.lineage import find_suite_iteration
from syncd.evals.suite import Suite
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.git.mainline import list_mainline_changes
from syncd.storage.index.evals.queries import Logbook

_MOST_COMMITS = 20
_FEWEST_ITERATIONS = 3  # The branch's, the base's, and one before.


class SlideFinder:
    """Looks back along the base branch itself, since the logbook also has what was never merged."""

    def __init__(self, checkout: Checkout) -> None:
        self._location = checkout.location
        self._load_revision: Callable[[str], Revision] = cache(
            partial(load_revision_quietly, checkout)
        )

    def find(self, logbook: Logbook, base: Suite, comparison: Comparison) -> Slide | None:
        """Return the slide of which a branch's comparison with its base is the last step."""
        before = comparison["before"]
        # These quick tests spare most reviews the reading of old commits.
        has_fallen = (comparison["difference"] or 0) < 0 or bool(comparison["slipped"])
        if not has_fallen or len(logbook.iterations(base.name)) < _FEWEST_ITERATIONS:
            return None
        commits = {before["id"]: ""}
        history = [before]
        for commit, iteration in self._list_earlier_results(logbook, base):
            if iteration["id"] != history[-1]["id"]:
                commits.setdefault(iteration["id"], commit)
                history.append(iteration)
        history.insert(0, comparison["after"])

        start = find_slide_start([logbook.runs(iteration["id"]) for iteration in history])
        if start is None:
            return None
        steps = history[start::-1]
        rates = [step["pass_rate"] or 0.0 for step in steps]
        return Slide(since=commits[steps[0]["id"]], pass_rates=rates)

    def _list_earlier_results(
        self, logbook: Logbook, base: Suite
    ) -> Iterator[tuple[str, Iteration]]:
        """Yield the commits that changed what the suite reads, newest first, with their results."""
        definitions = dict.fromkeys([*base.definitions(), *base.subject.list_definitions()])
        names = [definition.partition(":")[2] for definition in definitions]
        commit = base.revision.commit or "HEAD"
        files = _list_named_files(base)
        for earlier in list_mainline_changes(self._location, commit, files, names, _MOST_COMMITS):
            iteration = find_suite_iteration(self._load_revision(earlier), base.name, logbook)
            if iteration and iteration["pass_rate"] is not None:
                yield earlier, iteration


def _list_named_files(suite: Suite) -> list[str]:
    """List the files and folders, other than definitions, that all of a suite's cases depend on."""
    files = [CONFIG_FILE, *suite.document.get("inputs", ()), *sorted(suite.subject.own_files())]
    for directive in suite.directives.values():
        files += [directive[key] for key in ("skill", "instructions_file") if key in directive]
    return [join_path(file) or "." for file in files]
