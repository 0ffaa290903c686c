"""Works out what text of a repository each client loads in every conversation.

It is for a conversation that starts at the top. The client's own wording round it is left out.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from syncd.base.wording import first_line
from syncd.core.definitions.instructions.files import (
    CLAUDE_MAX_BYTES,
    CODEX_MAX_BYTES,
    GEMINI_LISTS,
    OPENCODE_LISTS,
    Files,
)
from syncd.core.definitions.instructions.imports import (
    COPILOT_IMPORTERS,
    IMPORT_RULES,
    follow_imports,
)
from syncd.core.definitions.instructions.kinds import (
    KINDS,
    WITHOUT_GROUPED_SKILLS,
    InstructionFile,
    find_kind,
    is_for_every_file,
    read_instruction_file,
)
from syncd.core.definitions.instructions.mentions import strip_comments
from syncd.core.definitions.instructions.reach import build_file_scope
from syncd.core.definitions.instructions.skill_faults import (
    CLAUDE_DESCRIPTION_LENGTH,
    list_skill_faults,
)
from syncd.core.definitions.source import Source, join_path
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.problems import Unreadable

_CODEX_LIST_LENGTH = 8_000
_LIST_MANUAL_SKILLS = ("codex", "gemini", "opencode")  # They do not know the field.
_LIST_SUBAGENTS = ("claude", "opencode", "cursor", "copilot")


class Loaded(NamedTuple):
    """What a client loads of one file: its text, or its name and description in a list."""

    file: str
    part: Literal["text", "description"]
    text: str


def list_loaded(source: Source, client: str) -> list[Loaded]:
    files = Files(source)
    found = list(_read_folders(files, client))
    rules = [file for file in found if file.kind.role == "rule"]
    by_real_path: dict[str | None, Loaded] = {}
    for loaded in _TEXT_LOADERS[client](files, rules):
        by_real_path.setdefault(files.find(loaded.file), loaded)
    everything = [*by_real_path.values(), *_list_descriptions(files, found, client)]
    return [loaded for loaded in everything if loaded.text]


def find_codex_file(files: Files, folder: str) -> str:
    """Return the one file that Codex reads in a folder, which need not exist."""
    override = join_path(folder, "AGENTS.override.md")
    return override if files.find(override) else join_path(folder, "AGENTS.md")


def read_codex_limit(files: Files) -> int:
    limit = files.read_setting(".codex/config.toml", "project_doc_max_bytes")
    return limit if isinstance(limit, int) and limit >= 0 else CODEX_MAX_BYTES


def _load_for_claude(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    own = list(filter(files.find, ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")))
    always = [rule.path for rule in rules if rule.always_applies]
    for file in _add_imports(files, [*(own or ["AGENTS.md"]), *always], "claude"):
        if len(files.read(file)) <= CLAUDE_MAX_BYTES:
            body = read_front_matter(files.read_text(file)).body
            yield Loaded(file, "text", strip_comments(body).strip())


def _load_for_codex(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    file = find_codex_file(files, "")
    content = files.read(file)[: read_codex_limit(files)]
    yield Loaded(file, "text", content.decode(errors="replace").strip())


def _load_for_gemini(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    names = files.read_lists(GEMINI_LISTS)
    return _load_whole(files, _add_imports(files, names or ["GEMINI.md"], "gemini"))


def _load_for_opencode(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    paths = ["AGENTS.md" if files.find("AGENTS.md") else "CLAUDE.md"]
    for glob in files.read_lists(OPENCODE_LISTS):
        paths += _match_from_top(files, glob)
    return _load_whole(files, paths)


def _load_for_cursor(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    yield from _load_whole(files, ["AGENTS.md", "CLAUDE.md", ".cursorrules"])
    for rule in rules:
        if rule.always_applies:
            yield Loaded(rule.path, "text", rule.body.strip())
            yield from _load_whole(files, _add_imports(files, [rule.path], "cursor")[1:])
        elif not rule.globs:
            yield Loaded(rule.path, "description", rule.description)


def _load_for_copilot(files: Files, rules: list[InstructionFile]) -> Iterator[Loaded]:
    paths = [*_add_imports(files, list(COPILOT_IMPORTERS), "copilot"), "GEMINI.md"]
    # It loads identical files once.
    yield from {loaded.text: loaded for loaded in _load_whole(files, paths)}.values()
    for rule in rules:
        if is_for_every_file(rule.globs):
            yield from _load_whole(files, [rule.path])
        else:
            row = " ".join([*rule.globs, rule.path, rule.description])
            yield Loaded(rule.path, "description", row.strip())


_TEXT_LOADERS: dict[str, Callable[[Files, list[InstructionFile]], Iterator[Loaded]]] = {
    "claude": _load_for_claude,
    "codex": _load_for_codex,
    "gemini": _load_for_gemini,
    "opencode": _load_for_opencode,
    "cursor": _load_for_cursor,
    "copilot": _load_for_copilot,
}


def _load_whole(files: Files, paths: list[str]) -> Iterator[Loaded]:
    return (Loaded(path, "text", files.read_text(path).strip()) for path in paths)


def _add_imports(files: Files, paths: list[str], client: str) -> list[str]:
    most_hops = IMPORT_RULES[client].most_hops
    imports = [found for path in paths for found in follow_imports(files, path, client)]
    return paths + [found.file for found in imports if found.hops <= most_hops]


def _match_from_top(files: Files, glob: str) -> list[str]:
    if files.find(glob) or "://" in glob:
        return [glob]
    scope = build_file_scope(("/" + glob.removeprefix("./"),))
    return sorted(filter(scope.allows, files.source.files("")))


def _read_folders(files: Files, client: str) -> Iterator[InstructionFile]:
    """Yield the rules, skills, commands and subagents in a client's folders at the top."""
    kinds = [kind for kind in KINDS if client in kind.clients and kind.role != "instructions"]
    for folder in dict.fromkeys(kind.search_folder for kind in kinds):
        for path in files.walk(folder):
            if find_kind(path) in kinds:
                try:
                    yield read_instruction_file(path, files.read_text(path))
                except Unreadable:
                    continue


def _list_descriptions(files: Files, found: list[InstructionFile], client: str) -> list[Loaded]:
    """List what the model may choose from. Of two with one name, a client lists one."""
    by_name: dict[tuple[bool, str], Loaded] = {}
    for file in found:
        if _is_listed(files, file, client):
            entry = Loaded(file.path, "description", _write_entry(file, client))
            by_name.setdefault((file.kind.role == "subagent", file.name), entry)
    entries = list(by_name.values())
    if client == "codex" and sum(len(entry.text) for entry in entries) > _CODEX_LIST_LENGTH:
        share = _CODEX_LIST_LENGTH // len(entries)
        return [entry._replace(text=entry.text[:share]) for entry in entries]
    return entries


def _is_listed(files: Files, file: InstructionFile, client: str) -> bool:
    if file.kind.role == "rule" or file.kind.is_manual:
        return False
    if file.kind.role == "subagent":
        return client in _LIST_SUBAGENTS
    if file.manual_only and client not in _LIST_MANUAL_SKILLS:
        return False
    if file.globs and client in ("claude", "cursor"):
        return False
    if file.kind.role == "command":
        return True
    is_grouped = file.path.count("/") > file.kind.pattern.count("/")
    if is_grouped and client in WITHOUT_GROUPED_SKILLS:
        return False
    faults = list_skill_faults(file, files.read(file.path))
    return not any(client in fault.rejected_by for fault in faults)


def _write_entry(file: InstructionFile, client: str) -> str:
    description = file.description or first_line(file.body)
    if client == "claude" and file.kind.role != "subagent":
        when = file.front_matter.get_text("when_to_use")
        description = " - ".join(filter(None, [description, when]))[:CLAUDE_DESCRIPTION_LENGTH]
    return f"{file.name}: {description}"
