"""What an import returns. This is the JSON of `--json`, key for key."""

from typing import Any, TypedDict


class ImportProblem(TypedDict):
    file: str  # in the source
    record: str | None  # None where the whole file is at fault
    message: str
    hint: str


class Unread(TypedDict):
    """A file, a folder or a field of a source that has no effect in syncd."""

    file: str
    field: str | None  # None where it is the whole file or folder
    reason: str


class Copies(TypedDict):
    """Identical files or skills, or links to one, that are one directive."""

    name: str
    file: str  # the one that is read
    others: list[str]


class Imported(TypedDict):
    counts: dict[str, int]  # of what the written files and the new records hold
    written: list[str]
    unchanged: list[str]  # already there, with the same meaning
    kept: list[str]  # already there and different, so the source's version was not imported
    problems: list[ImportProblem]
    unread: list[Unread]
    copies: list[Copies]


class IncludedDirective(TypedDict):
    name: str
    file: str
    kind: str  # in words, such as "Cursor rule"
    role: str  # instructions, rule, skill, command, subagent or document
    manual_only: bool


class ImportedInstructions(Imported):
    """Its `counts` are of all the directives that `include` gives, whether new or not."""

    include: list[str]
    added: list[str]  # the patterns that are new
    directives: list[IncludedDirective]
    dry_run: bool


class ParsedDirective(TypedDict):
    name: str
    definition: dict[str, Any]  # as its file would have it
    helpers: dict[str, dict[str, Any]]  # the definitions of those that came with it, by name


class ParsedDirectives(TypedDict):
    user_id: str | None
    directives: list[ParsedDirective]
    problems: list[ImportProblem]
    unread: list[Unread]


class SystemTask(TypedDict):
    kind: str  # trigger, command, http or agent
    name: str  # of the helper, or else of the directive
    description: str
    context: str | None  # poll, validation, execution or error_handler; None for the trigger
    required: bool
    parameters: dict[str, Any]  # the trigger's settings, or the helper's values
    run: dict[str, Any] | None
    implementation_status: str | None
    unsupported: list[str]  # on the directive's own tasks: what stops its activation
