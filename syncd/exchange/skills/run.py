"""The operation `import skill`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Copies, Imported
from syncd.base.wording import some
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.effects.secrets import Masker
from syncd.exchange.destination import Destination
from syncd.exchange.skills.convert import LinkedSkill, Linker
from syncd.exchange.skills.copy import list_own_files
from syncd.exchange.skills.duplicates import Duplicate, merge_duplicates
from syncd.exchange.skills.find import Skill, find_skills
from syncd.exchange.skills.history import HistoryRecorder
from syncd.exchange.skills.homes import Home, HomeFinder, index_links
from syncd.exchange.skills.iterations import PastIteration, read_iterations
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.skills.unread import cover_skills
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
        else:
            hint += "; `syncd import instructions` reads AGENTS.md, rules and the like"
        raise Refusal(Code.NOTHING_TO_IMPORT, message, hint)
    for workspace in stray_workspaces:
        message = "nothing says which skill this workspace is of"
        reporter.add_problem(workspace, message, "import it together with that skill alone")

    destination = Destination(checkout)
    cover_skills(reporter, paths, skills)
    skills, duplicates = _merge_duplicates(skills, destination, reporter)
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

    if linker.manual_skills:
        names = some(linker.manual_skills, 5)
        checkout.warn(f"by `disable-model-invocation`, only a person may invoke {names}")

    reply = destination.write_drafts(linker.rendered, _COUNTED, reporter)
    reply["copies"] = _list_copies(duplicates, homes, linked_skills)
    reply["unchanged"] = sorted(linker.unchanged_files)
    reply["kept"] = sorted([*reply["kept"], *finder.kept_files])
    if history:
        reply["counts"] |= _record_history(checkout, history, reporter)
    return reply


def _merge_duplicates(
    skills: list[Skill], destination: Destination, reporter: Reporter
) -> tuple[list[Skill], list[Duplicate]]:
    top = Path(destination.writer.top)
    linked_folders = [top / folder for folder in index_links(destination, "skill")]
    skills, duplicates = merge_duplicates(skills, linked_folders, top)
    for duplicate, _ in duplicates:
        files = list_own_files(duplicate)
        reporter.mark_read(file for name, file in files.items() if not name.startswith("evals/"))
        reporter.mark_read([duplicate.cases_file] if duplicate.cases_file else [])
    return skills, duplicates


def _list_copies(
    duplicates: list[Duplicate], homes: list[Home], linked_skills: list[LinkedSkill]
) -> list[Copies]:
    copies: list[Copies] = []
    for home, linked in zip(homes, linked_skills, strict=True):
        others = [str(skill.folder) for skill, original in duplicates if original is home.skill]
        if others and linked.directive:
            file = str(home.skill.folder)
            copies.append({"name": linked.directive, "file": file, "others": others})
    return copies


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
