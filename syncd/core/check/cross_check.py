"""The validator's last pass: checks each definition against those that it uses."""

import json
from collections.abc import Callable, Container, Iterable
from functools import partial

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.core.check.calls import check_calls, order_by_calls
from syncd.core.check.chains import check_walked_paths
from syncd.core.check.documents import Documents
from syncd.core.check.entry import EntriesByName, Entry, FileProblems, Memo
from syncd.core.check.paths import check_path, keep_own_problems
from syncd.core.check.scopes import drop_met_needs, find_unwritable_needs
from syncd.core.check.spawned_chains import check_spawned_chains
from syncd.core.check.suites import check_fixtures, check_subject_path
from syncd.core.definitions.documents import Document
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.source import Source
from syncd.core.formats.problems import Problem, has_error

# With one of these, a gate would lack the criteria that it names, or a step its scope.
_GATE_ERRORS = (Code.UNKNOWN_REFERENCE, Code.DUPLICATE_NAME)

_Paths = dict[str, Document]  # By name.


class CrossChecker:
    """Adds to the entries' problems, and leaves out those that cannot be served."""

    def __init__(
        self,
        source: Source,
        memo: Memo,
        names: EntriesByName,
        documents: Documents,
        file_problems: FileProblems,
    ) -> None:
        self._source = source
        self._memo = memo
        self._names = names
        self._documents = documents
        self._file_problems = file_problems
        self._faulty_paths: set[str] = set()  # Those with an error, or that call one that has.
        self._last_causes: dict[str, str] = {}  # Of each path that a call leaves out.
        self.tested_names: dict[str, list[Reference]] = {}  # Paths and skills, by suite.

    def check_all(self) -> None:
        """Check each kind after those that it uses."""
        for directive in self._names["directive"].values():
            if directive.references_to("trigger") and not directive.left_out:
                self._check_trigger(directive)
        for path in order_by_calls(self._names["path"]):
            if not path.left_out:
                self._check_path(path)
        check_spawned_chains(self._names["path"], self._documents.load)
        for suite in self._names["suite"].values():
            for index in range(len(suite.attachments)):
                self._check_cases_file(suite, index)
            if not suite.left_out:
                self._check_suite(suite)

    def _check_trigger(self, directive: Entry) -> None:
        from syncd.core.check.triggers import check_trigger  # Few directives have one.

        helpers = self._look_up_used(directive, ["helper"])
        self._leave_out_with(directive, helpers, "runs")
        if directive.left_out:
            return

        def check() -> Iterable[Problem]:
            document = self._documents.load(directive)
            return check_trigger(document, self._documents.load_helpers(directive, self._names))

        directive.key = hash_values(directive.key, *(helper.key for helper in helpers))
        directive.problems += self._recall(directive.key, check)
        directive.leave_out_if_broken()

    def _check_path(self, path: Entry) -> None:
        directives = self._look_up_used(path, ["directive"])
        callees = [self._names["path"][call.name] for call in path.calls]
        walks = path.list_contract_paths("path")
        walked = [self._names["path"][walk.name] for walk in walks]

        def check_callees(called: _Paths) -> Iterable[Problem]:
            return check_calls(path.name, self._documents.load(path), called)

        self._leave_out_with(path, directives, "uses")
        self._take_in(path, callees, "calls", check_callees, self._documents.expand_calls)
        check_walked = partial(check_walked_paths, walks)
        self._take_in(path, walked, "walks", check_walked, self._documents.add_walked_paths)
        if path.left_out:
            return
        faulty_callees = self._faulty_paths.intersection(callee.name for callee in callees)

        def check() -> Iterable[Problem]:
            document = self._documents.load(path)
            used = self._documents.load_directives(path, self._names)
            return check_path(path.name, document, used, faulty_callees)

        parts = directives + callees + walked
        path.key = hash_values(path.name, path.key, *(part.key for part in parts))
        problems = self._recall(path.key, check)
        path.problems += problems
        if faulty_callees or has_error(problems):
            self._faulty_paths.add(path.name)
        # The proof's errors are about walks and not about the file, so they leave the path served.
        if any(problem.code in _GATE_ERRORS for problem in problems):
            path.leave_out_if_broken()
        if not path.left_out:
            self._check_needs(path)

    def _take_in(
        self,
        path: Entry,
        others: list[Entry],
        verb: str,
        check: Callable[[_Paths], Iterable[Problem]],
        add: Callable[[Entry, _Paths], None],
    ) -> None:
        """Add the paths that a path calls or walks to its document, or leave it out."""
        self._leave_out_with(path, others, verb)
        if path.left_out or not others:
            return
        documents = {other.name: self._documents.load(other) for other in others}
        path.problems += check(documents)
        path.leave_out_if_broken()
        if not path.left_out:
            add(path, documents)

    def _check_needs(self, path: Entry) -> None:
        def find() -> Summary:
            used = self._documents.load_directives(path, self._names)
            return find_unwritable_needs(path.name, self._documents.load(path), used)

        unmet = list(drop_met_needs(self._source, self._memo.recall(f"{path.key} needs", find)))
        if unmet:
            path.problems += keep_own_problems(self._documents.load(path), unmet)

    def _check_cases_file(self, suite: Entry, index: int) -> None:
        cases = suite.attachments[index]
        key = f"{suite.key} {index}"
        summary = self._memo.recall(key, lambda: self._documents.parse_cases(suite)[index].summary)
        suite.problems += check_fixtures(self._source, cases.reference.name, summary.references)
        if summary.problems:
            self._add_file_problems(cases.file, summary.problems)
        if has_error(summary.problems) and not suite.left_out:
            suite.left_out = f"{cases.file} has errors"

    def _add_file_problems(self, file: str, problems: list[Problem]) -> None:
        """Suites may share a file, and find the same problems in it or different ones."""
        found = [*self._file_problems.get(file, ()), *problems]
        # As JSON, a problem from the cache equals a fresh one.
        self._file_problems[file] = list(
            {json.dumps(problem): problem for problem in found}.values()
        )

    def _check_suite(self, suite: Entry) -> None:
        used = self._look_up_used(suite, self._names)
        self._leave_out_with(suite, used, "uses")
        path = next((entry for entry in used if entry.kind == "path"), None)
        if suite.left_out:
            return
        if path is None:
            self._check_agent_tests(suite)
            return

        def check() -> Iterable[Problem]:
            load = self._documents.load
            return check_subject_path(load(suite), path.name, load(path))

        suite.problems += self._recall(hash_values(suite.key, path.key), check)
        suite.leave_out_if_broken()

    def _check_agent_tests(self, suite: Entry) -> None:
        def summarise() -> Summary:
            from syncd.core.check.agent_tests import summarise_agent_tests  # It is slow to load.

            return summarise_agent_tests(self._documents.load(suite))

        summary = self._memo.recall(f"{suite.key} agent tests", summarise)
        suite.problems += summary.problems
        if summary.references:
            self.tested_names[suite.name] = summary.references

    def _look_up_used(self, entry: Entry, kinds: Container[str]) -> list[Entry]:
        return [self._names[kind][name] for kind, name, _ in entry.references if kind in kinds]

    def _recall(self, key: str, check: Callable[[], Iterable[Problem]]) -> list[Problem]:
        return self._memo.recall(key, lambda: Summary(list(check()), [])).problems

    def _leave_out_with(self, entry: Entry, used: list[Entry], verb: str) -> None:
        """Leave out `entry` if any definition that it uses is left out."""
        for other in used:
            if other.left_out:
                cause = other.left_out
                if verb == "calls":
                    # Of a long line of calls, only the first and the last cause are worth reading.
                    cause = self._last_causes.get(other.name, cause)
                    self._last_causes[entry.name] = cause
                entry.left_out = f"it {verb} the {other.kind} `{other.name}`, and {cause}"
                return
