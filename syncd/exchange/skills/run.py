"""The operation `import skill`."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Imported
from syncd.base.wording import some
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.effects.secrets import Masker
from syncd.exchange.destination import Destination
from syncd.exchange.skills.convert import LinkedSkill, Linker
from syncd.exchange.skills.find import find_skills
from syncd.exchange.skills.history import HistoryRecorder
from syncd.exchange.skills.homes import HomeFinder
from syncd.exchange.skills.iterations import PastIteration, read_iterations
from syncd.exchange.skills.reporter import Reporter
from syncd.repo.checkout import Checkout
from syncd.storage.git.sources import open_work_tree
from syncd.storage.index.evals.queries import Logbook

_COUNTED = ("skills", "suites", "cases", "iterations", "mended_gradings", "comments")


class _SkillIteration(NamedTuple):
    skill: LinkedSkill
    past: PastIteration


def import_skill(checkout: Checkout, sources: Sequence[str | os.PathLike[str]]) -> Imported:
    """Link skills and their cases, and record their past iterations.

    The sources are named from the current directory. Overwrites nothing and commits no file.
    """
    paths = [os.fspath(source) for source in sources]
    reporter = Reporter(checkout.warn)
    skills, stray_workspaces = find_skills(paths, reporter)
    if not skills:
        message = f"there is no SKILL.md or evals.json in {', '.join(paths)}"
        hint = "name a skill's folder, or a folder of skills"
        if stray_workspaces:
            hint += ", together with the workspace"
        raise Refusal(Code.NOTHING_TO_IMPORT, message, hint)
    for workspace in stray_workspaces:
        message = "nothing says which skill this workspace is of"
        reporter.add_problem(workspace, message, "import it together with that skill alone")

    destination = Destination(checkout)
    finder = HomeFinder(destination, reporter)
    homes = finder.find_or_copy(skills, open_work_tree(checkout.store))
    # The work tree is read anew, so that it has the copies.
    linker = Linker(destination, open_work_tree(checkout.store), reporter)
    linked_skills = [linker.link(home) for home in homes]
    history = [
        _SkillIteration(linked, past)
        for linked in linked_skills
        for past in read_iterations(linked.workspaces, reporter)
    ]

    reply = destination.write_drafts(linker.rendered, _COUNTED, reporter.problems)
    reply["unchanged"] = sorted(linker.unchanged_files)
    reply["kept"] = sorted([*reply["kept"], *finder.kept_files])
    if history:
        reply["counts"] |= _record_history(checkout, history, reporter)
    return reply


def _record_history(
    checkout: Checkout, history: list[_SkillIteration], reporter: Reporter
) -> Counter[str]:
    top = checkout.location.top
    config, _ = read_config(files.read(files.resolve_inside(top, CONFIG_FILE)) or b"")
    with checkout.journal() as journal:
        logbook = Logbook(checkout.records().database)
        recorder = HistoryRecorder(top, logbook, journal, Masker(config), reporter)
        for linked, past in history:
            recorder.add_iteration(linked.suite, linked.cases, past)
        if recorder.records:
            suites = list(dict.fromkeys(record.suite for record in recorder.records))
            message = f"Import the history of {some(suites, 3)}"
            journal.append(message, recorder.records, recorder.blobs)
    return recorder.counts
