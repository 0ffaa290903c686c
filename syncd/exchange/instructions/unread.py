"""Names the files that hold instructions, or seem to, and that are no directive."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from syncd.base.location import Location
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.inclusion import Inclusion
from syncd.core.definitions.instructions.kinds import KINDS, find_kind
from syncd.core.definitions.source import Source, join_path, list_parents
from syncd.exchange.account import TOOL_FOLDERS, Account
from syncd.exchange.instructions.find import find_skill_folders
from syncd.exchange.instructions.survey import Survey
from syncd.storage.git.status import list_ignored_roots

_ADD_IT = "a pattern under `include` would read it"
_CLIENT_FOLDERS = "|".join(re.escape(kind.search_folder) for kind in KINDS if "/**" in kind.pattern)
_MISPLACED = f"no client looks for it in this place or by this name; {_ADD_IT}"
_REASONS_BY_PATTERN = {
    r"(?:^|/)\.(?:windsurfrules|clinerules|roorules|goosehints|rules)$": (
        "it is for another tool, and is not Markdown by its name"
    ),
    r"(?:^|/)\.(?:windsurf|clinerules|roo|kiro|junie|continue|augment|amazonq|trae|ruler|rulesync"
    r"|agent|apm|qwen)/.*\.mdc?$": f"it is for another tool; {_ADD_IT}",
    r"(?i)(?:^|/)(?:agents?|claude|gemini|skill|copilot-instructions)\.md$": _MISPLACED,
    r"(?:^|/)\.(?:opencode/(?:agent|command)|codex/prompts)/.*\.md$": _MISPLACED,
    r"(?:^|/)\.cursor/rules/.*\.md$": "Cursor reads only .mdc files in this folder",
    rf"(?:^|/)(?:{_CLIENT_FOLDERS})/": "it is a dead link, or a file that its client passes over",
}
_TELLING_SUFFIXES = (".mdc", ".instructions.md", ".prompt.md", ".agent.md", ".chatmode.md")
_PLUGIN_FILE = re.compile(r"(?:commands|agents)/.*\.md")


def name_unread_files(survey: Survey, catalog: Catalog, account: Account) -> None:
    """Name each file that git sees, and that looks like instructions but is no directive."""
    skills = find_skill_folders(survey.paths)
    inclusion = Inclusion(survey.patterns)
    found = {item.file: item for item in survey.found}
    folders = {folder for path in survey.paths for folder in list_parents(path)}
    manifests = [path for path in survey.paths if path.endswith(".claude-plugin/plugin.json")]
    plugins = [path.removesuffix(".claude-plugin/plugin.json") for path in manifests]
    # What a link leads to is read through that link.
    read = {entry.target for entry in catalog.entries} | catalog.included.keys() | folders
    linked_cases = _list_linked_cases(catalog)

    for path in survey.paths:
        if path in read or path in linked_cases:
            continue
        item = found.get(path)
        skill = next((folder for folder in reversed(list_parents(path)) if folder in skills), None)
        if item and item.exclusion:
            account.add_unread(path, item.exclusion.reason)
        elif item and not inclusion.includes(path):
            account.add_unread(path, "a `!` pattern under `include` leaves it out")
        elif item and skill:
            account.add_unread(path, "it is part of a skill, and no directive of its own")
        elif skill:
            if path.endswith("/evals.json") and f"{skill}/SKILL.md" in catalog.included:
                account.add_unread(path, "it holds cases, which `syncd import skill` reads")
        else:
            reason = _explain_by_path(path, plugins)
            if reason:
                account.add_unread(path, reason)


def name_unseen_files(location: Location, work_tree: Source, account: Account) -> None:
    """Name the instruction files that git ignores, and the folders that were not searched."""
    for path in list_ignored_roots(location):
        for file in _list_ignored(location.top, path):
            if find_kind(file):
                account.add_unread(file, "git ignores it")
    for path in Files(work_tree).list_submodules():
        account.add_unread(path, "it is a submodule, which is not searched")


def _list_linked_cases(catalog: Catalog) -> set[str]:
    references = [reference for entry in catalog.entries for reference in entry.references]
    return {join_path(reference.name) for reference in references if reference.kind == "cases"}


def _explain_by_path(path: str, plugins: list[str]) -> str | None:
    for pattern, reason in _REASONS_BY_PATTERN.items():
        if re.search(pattern, path):
            return reason
    for suffix in _TELLING_SUFFIXES:
        if path.endswith(suffix):
            return f'no client looks for it there; add "*{suffix}" to `include` to read it'
    for plugin in plugins:
        if path.startswith(plugin) and _PLUGIN_FILE.fullmatch(path, len(plugin)):
            return f"it is a plugin's command or subagent; {_ADD_IT}"
    return None


def _list_ignored(top: str, path: str) -> Iterator[str]:
    """Yield an ignored file, or those in an ignored folder, but no installed package's."""
    if not path.endswith("/"):
        yield path
    elif Path(path).name not in TOOL_FOLDERS:
        for folder, subfolders, names in os.walk(os.path.join(top, path)):
            subfolders[:] = sorted(set(subfolders) - {".git", *TOOL_FOLDERS})
            yield from (Path(folder, name).relative_to(top).as_posix() for name in sorted(names))
