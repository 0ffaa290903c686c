"""The kinds of instruction files: where each lies, who reads it, and what its fields mean."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.instructions.globs import (
    convert_glob,
    has_too_many_patterns,
    match_all_in,
    too_many_patterns,
)
from syncd.core.formats.front_matter import FrontMatter, read_front_matter
from syncd.core.formats.problems import Place, Problem, Unreadable
from syncd.core.formats.toml import read_toml

CLIENTS = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")
CLIENT_TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "copilot": "Copilot",
}

Role = Literal["instructions", "rule", "skill", "command", "subagent", "document"]


class Kind(NamedTuple):
    """One place where clients look, and what they make of a file there.

    Instructions always apply, or in a nested folder to the files under it. A rule says when it
    applies. A skill, a command and a subagent are loaded when they are chosen.
    """

    title: str
    role: Role
    pattern: str  # From the top, or from a nested folder. `**/` is any folders, or none.
    clients: tuple[str, ...]
    scope_key: str | None = None  # The field that holds its globs.
    is_manual: bool = False  # Whether only a person can invoke any file of this kind.
    body_key: str | None = None  # For a TOML file, the key that holds its text.
    importer: str | None = None  # The client that it is written for, if that follows `@` imports.
    ignores_imports: tuple[str, ...] = ()  # The clients that it is written for, that follow none.

    @property
    def client_folder(self) -> str:
        """The first part of its pattern, such as `.claude`."""
        return self.pattern.partition("/")[0]

    @property
    def search_folder(self) -> str:
        """The folder that clients search for such files, such as `.claude/rules`."""
        return self.pattern.partition("/**")[0]

    @property
    def suffix(self) -> str:
        """What follows the name in a file's name, such as `.prompt.md`."""
        return self.pattern.rpartition("*")[2] if "*." in self.pattern else ""


def _skills_kind(folder: str, *clients: str) -> Kind:
    return Kind("skill", "skill", f"{folder}/skills/**/SKILL.md", clients, scope_key="paths")


# The first that matches a path is its kind. Where a client chooses between two kinds, such as
# AGENTS.md and CLAUDE.md, it is listed for both, and `loading.py` has the choice.
KINDS = (
    _skills_kind(".agents", "codex", "gemini", "opencode", "cursor", "copilot"),
    _skills_kind(".claude", "claude", "opencode", "cursor", "copilot"),
    _skills_kind(".codex", "codex", "cursor"),
    _skills_kind(".cursor", "cursor"),
    _skills_kind(".gemini", "gemini"),
    _skills_kind(".github", "copilot"),
    _skills_kind(".opencode", "opencode"),
    Kind("skill", "skill", "SKILL.md", (), scope_key="paths"),
    Kind(
        "Claude Code rule",
        "rule",
        ".claude/rules/**/*.md",
        ("claude", "copilot"),
        scope_key="paths",
        importer="claude",
    ),
    Kind("Cursor rule", "rule", ".cursor/rules/**/*.mdc", ("cursor",), scope_key="globs"),
    Kind(
        "Copilot rule",
        "rule",
        ".github/instructions/**/*.instructions.md",
        ("copilot",),
        scope_key="applyTo",
    ),
    Kind(
        "Claude Code command",
        "command",
        ".claude/commands/**/*.md",
        ("claude", "copilot"),
        scope_key="paths",
    ),
    Kind("Cursor command", "command", ".cursor/commands/**/*.md", ("cursor",), is_manual=True),
    Kind(
        "Gemini command",
        "command",
        ".gemini/commands/**/*.toml",
        ("gemini",),
        is_manual=True,
        body_key="prompt",
    ),
    Kind(
        "OpenCode command", "command", ".opencode/commands/**/*.md", ("opencode",), is_manual=True
    ),
    Kind(
        "Copilot prompt", "command", ".github/prompts/**/*.prompt.md", ("copilot",), is_manual=True
    ),
    Kind(
        "Claude Code subagent",
        "subagent",
        ".claude/agents/**/*.md",
        ("claude", "cursor", "copilot"),
    ),
    Kind(
        "Codex subagent",
        "subagent",
        ".codex/agents/**/*.toml",
        ("codex",),
        body_key="developer_instructions",
    ),
    Kind("Cursor subagent", "subagent", ".codex/agents/**/*.md", ("cursor",)),
    Kind("Cursor subagent", "subagent", ".cursor/agents/**/*.md", ("cursor",)),
    Kind("Gemini subagent", "subagent", ".gemini/agents/**/*.md", ("gemini",)),
    Kind("OpenCode subagent", "subagent", ".opencode/agents/**/*.md", ("opencode",)),
    Kind("Copilot subagent", "subagent", ".github/agents/**/*.agent.md", ("copilot",)),
    Kind("Copilot subagent", "subagent", ".github/agents/**/*.md", ("copilot",)),
    Kind(
        "Copilot instructions",
        "instructions",
        ".github/copilot-instructions.md",
        ("copilot",),
        importer="copilot",
    ),
    Kind("CLAUDE.md", "instructions", ".claude/CLAUDE.md", ("claude",), importer="claude"),
    Kind(
        "CLAUDE.md",
        "instructions",
        "CLAUDE.md",
        ("claude", "opencode", "cursor", "copilot"),
        importer="claude",
    ),
    Kind("CLAUDE.local.md", "instructions", "CLAUDE.local.md", ("claude",), importer="claude"),
    Kind(
        "AGENTS.override.md",
        "instructions",
        "AGENTS.override.md",
        ("codex",),
        ignores_imports=("codex",),
    ),
    Kind(
        "AGENTS.md",
        "instructions",
        "AGENTS.md",
        ("claude", "codex", "opencode", "cursor", "copilot"),
        ignores_imports=("codex", "opencode"),
    ),
    Kind("GEMINI.md", "instructions", "GEMINI.md", ("gemini", "copilot"), importer="gemini"),
    Kind(".cursorrules", "instructions", ".cursorrules", ("cursor",)),
)

# A file that lies where no client looks is still read by what its name says of it.
_STRAY_KINDS = (
    Kind("Cursor rule", "rule", "*.mdc", (), scope_key="globs"),
    Kind("Copilot rule", "rule", "*.instructions.md", (), scope_key="applyTo"),
    Kind("Copilot prompt", "command", "*.prompt.md", (), is_manual=True),
    Kind("Copilot subagent", "subagent", "*.agent.md", ()),
)
DOCUMENT = Kind("document", "document", "*.md", ())

WITHOUT_GROUPED_SKILLS = frozenset({"claude", "gemini"})  # They miss skills/group/name/SKILL.md.
SCOPE_KEYS = ("globs", "applyTo", "paths")
MANUAL_KEY = "disable-model-invocation"
_ALWAYS_KEY = "alwaysApply"
_EVERY_FILE = ("**", "**/*")


class InstructionFile(NamedTuple):
    """What one file says."""

    path: str
    kind: Kind
    folder: str  # The nested folder that it is for. Empty for the whole repository.
    name: str  # From its front matter or its path, as written there.
    description: str  # Empty if it states none.
    body: str
    globs: tuple[str, ...]  # As written.
    applies_to: tuple[str, ...]  # As in .gitignore, from the top of the repository.
    always_applies: bool
    manual_only: bool
    unread: dict[str, Any]  # The fields that none of the above came from.
    front_matter: FrontMatter

    @property
    def summary(self) -> str:
        """Its description, or else its first line of text, or else its path."""
        prose = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", self.body)
        first_line = re.search(r"(?m)^[#>*\- \t]*+(.*\w.*)", prose)
        opening = clipped(first_line[1].strip(), 200) if first_line else self.path
        return self.description or opening


def find_kind(path: str) -> Kind | None:
    """Return the kind of a file that lies where clients look, or of any SKILL.md."""
    return _locate(path, KINDS)[0]


def find_folder(path: str) -> str:
    """Return the nested folder that a file is for. It is empty for the whole repository."""
    kind, folder = _locate(path, KINDS)
    return folder if kind and kind.clients else ""


def read_instruction_file(path: str, text: str) -> InstructionFile:
    """Read a file of any kind, or of none. Raises Unreadable, for bad TOML or too many globs."""
    kind = find_kind(path) or _locate(path, _STRAY_KINDS)[0] or DOCUMENT
    folder = find_folder(path)
    front = _read_toml(text, kind.body_key) if kind.body_key else read_front_matter(text)

    scope_keys = SCOPE_KEYS if kind is DOCUMENT else tuple(filter(None, [kind.scope_key]))
    globs = [glob for key in scope_keys for glob in front.list_patterns(key)]
    if has_too_many_patterns(globs):
        line = max(map(front.find_line, scope_keys))
        raise Unreadable(too_many_patterns()._replace(place=Place(line)))
    applies_to = [pattern for glob in globs for pattern in convert_glob(glob, folder)]
    is_unconditional = _is_unconditional(kind, front, globs)
    if folder and is_unconditional:
        applies_to = [match_all_in(folder)]

    read_keys = {"name", "description", MANUAL_KEY, *scope_keys}
    if "globs" in scope_keys:
        read_keys.add(_ALWAYS_KEY)
    description = front.get_text("description")
    # A rule that gives a client no reason to load it is used only when a person mentions it.
    is_unreachable = kind.role == "rule" and not (is_unconditional or globs or description)
    return InstructionFile(
        path=path,
        kind=kind,
        folder=folder,
        name=front.get_text("name") or _name_after_path(path, kind),
        description=description,
        body=front.body,
        globs=tuple(globs),
        applies_to=tuple(dict.fromkeys(applies_to)),
        always_applies=is_unconditional and not folder,
        manual_only=kind.is_manual or is_unreachable or front.is_true(MANUAL_KEY),
        unread={key: value for key, value in front.fields.items() if key not in read_keys},
        front_matter=front,
    )


def is_for_every_file(globs: Sequence[str]) -> bool:
    """Return whether Copilot's command line loads a rule with these globs in every conversation."""
    return not globs or any(glob in _EVERY_FILE for glob in globs)


def _is_unconditional(kind: Kind, front: FrontMatter, globs: list[str]) -> bool:
    """Return whether a file is loaded whatever the work in its folder is."""
    if kind.role == "instructions":
        return True
    if kind is DOCUMENT or kind.scope_key == "globs":
        return front.is_true(_ALWAYS_KEY)
    if kind.role != "rule":
        return False
    if kind.scope_key == "paths":
        return all(glob == "**" for glob in globs)
    return is_for_every_file(globs)


def _locate(path: str, kinds: tuple[Kind, ...]) -> tuple[Kind | None, str]:
    """Return a file's kind, and the folder that the kind's pattern starts from."""
    for kind in kinds:
        if not path.endswith(kind.pattern.rpartition("*")[2].lstrip("/")):
            continue
        match = _compile_pattern(kind.pattern).search(path)
        if match:
            return kind, path[: match.start()].rstrip("/")
    return None, ""


@cache
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    regex = re.escape(pattern).replace(r"\*\*/", "(?:[^/]+/)*").replace(r"\*", "[^/]+")
    return re.compile(rf"(?<![^/]){regex}\Z")


def _name_after_path(path: str, kind: Kind) -> str:
    folder, file = posixpath.split(path)
    if kind.role == "skill":
        return posixpath.basename(folder) or "skill"
    if kind.suffix and file.endswith(kind.suffix):
        return file.removesuffix(kind.suffix)
    return posixpath.splitext(file)[0].lstrip(".")


def _read_toml(text: str, body_key: str) -> FrontMatter:
    try:
        fields = read_toml(text.lstrip("\ufeff"))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        place = Place(int(line[1]) if line else 1)
        message = f"this is not valid TOML: {clipped(str(error), 200)}"
        hint = "mend it, as its client cannot read it either"
        raise Unreadable(Problem(Code.YAML_SYNTAX, message, hint, place=place)) from None
    body = fields.pop(body_key, None)
    if not isinstance(body, str):
        message = f"there is no text under `{body_key}`"
        hint = f'add {body_key} = """..."""'
        raise Unreadable(Problem(Code.SCHEMA, message, hint, place=Place(1)))
    key = re.search(rf"(?m)^[ \t]*{body_key}[ \t]*=[ \t]*(?:(?:\"\"\"|''')\r?\n)?", text)
    body_line = text.count("\n", 0, key.end()) + 1 if key else 1
    return FrontMatter(fields, body, body_line, {})
