"""The operation `import instructions`."""

from collections import Counter, defaultdict

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Copies, ImportedInstructions, IncludedDirective, Unread
from syncd.base.wording import some
from syncd.core.check.entry import Entry
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.instructions.kinds import read_instruction_file
from syncd.core.definitions.source import Source, resolve
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode_loosely
from syncd.exchange.account import FOR_THE_CLIENT, Account
from syncd.exchange.instructions.patterns import write_patterns
from syncd.exchange.instructions.survey import survey_repository
from syncd.exchange.instructions.unread import name_unread_files, name_unseen_files
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter, draft_config
from syncd.storage.git.sources import with_files
from syncd.storage.git.status import list_not_checked_out

_NOUNS_BY_ROLE = {
    "instructions": "instruction_files",
    "rule": "rules",
    "skill": "skills",
    "command": "commands",
    "subagent": "subagents",
    "document": "documents",
}


def import_instructions(checkout: Checkout, *, dry_run: bool = False) -> ImportedInstructions:
    """Find the repository's instruction files, and name them under `include` in .syncd.yaml.

    Converts nothing and commits nothing.
    """
    top = checkout.location.top
    left_out = list_not_checked_out(checkout.location)
    config = files.read(files.resolve_inside(top, CONFIG_FILE))
    if config is None:
        config = draft_config(top, left_out)
    account = Account()
    survey = survey_repository(checkout, config, account)
    added = [pattern for pattern in survey.patterns if pattern not in survey.patterns_before]
    if added:
        config = write_patterns(config, survey.patterns)

    work_tree = with_files(checkout.store, survey.work_tree, {CONFIG_FILE: config})
    catalog = load_catalog(checkout, work_tree)
    entries = [entry for entry in catalog.own_entries if entry.copies]
    directives = _describe_directives(entries, work_tree, account)
    name_unread_files(survey, catalog, account)
    name_unseen_files(checkout.location, survey.work_tree, account)
    reply = account.build_reply(())
    if not entries:
        raise _refuse(reply["unread"])

    if added and not dry_run:
        FileWriter(top, left_out=left_out).put(CONFIG_FILE, config)
    roles = Counter(directive["role"] for directive in directives)
    reply["counts"] = {noun: roles[role] for role, noun in _NOUNS_BY_ROLE.items()}
    reply["copies"] = [_list_copies(entry) for entry in entries if len(entry.copies) > 1]
    reply["written"] = [CONFIG_FILE] if added and not dry_run else []
    reply["unchanged"] = [] if added else [CONFIG_FILE]
    return {
        **reply,
        "include": survey.patterns,
        "added": added,
        "directives": directives,
        "dry_run": dry_run,
    }


def _describe_directives(
    entries: list[Entry], work_tree: Source, account: Account
) -> list[IncludedDirective]:
    """Describe each directive, and name the files and the fields that it does not read."""
    directives: list[IncludedDirective] = []
    for entry in sorted(entries, key=lambda entry: entry.name):
        file = entry.copies[0]
        if entry.is_included and entry.left_out:
            account.add_unread(file, entry.problems[0].message)
            continue
        text = decode_loosely(work_tree.read(resolve(work_tree, file)[0]))
        try:
            instructions = read_instruction_file(file, text)
        except Unreadable as error:
            account.add_unread(file, error.problem.message)
            continue
        for field in instructions.unread:
            account.add_unread(file, FOR_THE_CLIENT, field)
        directives.append(
            {
                "name": entry.name,
                "file": file,
                "kind": instructions.kind.title,
                "role": instructions.kind.role,
                "manual_only": instructions.manual_only,
            }
        )
    return directives


def _list_copies(entry: Entry) -> Copies:
    file, *others = entry.copies
    return {"name": entry.name, "file": file, "others": others}


def _refuse(unread: list[Unread]) -> Refusal:
    files_by_reason = defaultdict(list)
    for item in unread:
        files_by_reason[item["reason"]].append(item["file"])
    message = "there is no AGENTS.md, rule, skill, command or subagent to include"
    for reason, names in files_by_reason.items():
        message += f"; not read: {some(names, 3)} ({reason})"
    hint = f"to read other Markdown, list its patterns under `include` in {CONFIG_FILE}"
    return Refusal(Code.NOTHING_TO_IMPORT, message, hint, unread=unread)
