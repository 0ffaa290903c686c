"""The operation that shows one definition, run, evaluation or transcript."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Match, Shown
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.definitions.source import join_path, resolve
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.gates.show import show_evaluation
from syncd.operations.pinned_directives import find_pinned_directive, read_pinned_file
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import look_up, read_document
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.layout import TRANSCRIPTS
from syncd.walks.manual_only import refuse_manual_only
from syncd.walks.skills import place_skill


def show(
    checkout: Checkout,
    name: str,
    *,
    file: str | None = None,
    project: str | None = None,
    worktree: bool = False,
    as_agent: bool = False,
) -> Shown:
    """Return one definition, by NAME or KIND:NAME, or the run SUITE/CASE.

    With `file`, also return the content of that file of its skill.
    """
    if name.startswith("evaluation:"):
        return show_evaluation(checkout, name.removeprefix("evaluation:"))
    if name.startswith(("transcript:", f"{TRANSCRIPTS.ref}:")):
        from syncd.operations.transcripts import show_transcript

        return show_transcript(checkout, name.removeprefix("transcript:"))
    if "/" in name:
        from syncd.evals.logbook.show import names_run, show_run

        if names_run(checkout, name):
            if file is not None:
                hint = Hint("leave out ", Option("file"))
                raise UsageError(Code.USAGE, f"`{name}` is a run, and not a skill", hint)
            return show_run(checkout, name, as_agent=as_agent)
    if name.startswith("chain:"):
        name = "path:" + name.removeprefix("chain:")

    definitions = checkout.definitions(worktree)
    try:
        match = look_up(definitions, name)
    except Refusal as refusal:
        if worktree or refusal.code == Code.AMBIGUOUS_NAME:
            raise
        shown = _show_pinned(checkout, name.removeprefix("directive:"), file, project, refusal)
    else:
        shown = _show_defined(checkout, definitions, match, file, project)

    document = shown["definition"]
    if as_agent and _is_kept_from_agent(checkout, shown, project):
        if file is not None:
            raise refuse_manual_only(shown["name"])
        checkout.warn(f"only a person may invoke `{shown['name']}`, so its text is left out")
        document = omit_keys(document, "instructions", "workflow")
    if "skill_files" in document:
        document["skill_files"] = sorted(document["skill_files"])
    shown["definition"] = place_skill(checkout, shown["name"], document)
    return shown


def _is_kept_from_agent(checkout: Checkout, shown: Shown, project: str | None) -> bool:
    """Return whether only a person may invoke a directive, and no work under way has it."""
    if not shown["definition"].get("manual_only"):
        return False
    return find_pinned_directive(checkout, shown["name"], project) is None


def _show_defined(
    checkout: Checkout,
    definitions: Definitions,
    match: Match,
    file: str | None,
    project: str | None,
) -> Shown:
    name = match["name"]
    document = read_document(definitions, match)
    shown = Shown(
        kind=match["kind"],
        name=name,
        description=match["description"],
        file=match["file"],
        definition=restore_written(document),
        used_by=definitions.used_by(match["kind"], name),
    )
    pinned = None
    may_be_pinned = match["kind"] == "directive" and not definitions.from_work_tree
    if may_be_pinned and (file is not None or "skill" in document):
        pinned = find_pinned_directive(checkout, name, project)

    if file is not None:
        # The pinned file is the one that fits the instructions that the agent was given.
        content = read_pinned_file(checkout, pinned.document, file) if pinned else None
        if content is None:
            content = _read_skill_file(definitions, name, document, file)
        shown["content"] = _decode_file(file, content)
    elif pinned and pinned.document.get("skill_files") != document.get("skill_files"):
        difference = f" gives the other files that {pinned.pinned_by} is pinned to"
        checkout.warn(Hint(f"this is HEAD's {name}, but ", Option("file"), difference))
    return shown


def _show_pinned(
    checkout: Checkout, name: str, file: str | None, project: str | None, refusal: Refusal
) -> Shown:
    """Show a directive that HEAD has lost, since a reply may send an agent here for it.

    Raise `refusal` if no work that is under way is pinned to it.
    """
    pinned = find_pinned_directive(checkout, name, project, in_any_chain=True)
    if pinned is None:
        raise refusal
    checkout.warn(f"{refusal.message}; this is the version that {pinned.pinned_by} is pinned to")
    shown = Shown(
        kind="directive",
        name=name,
        description=pinned.document["description"],
        file="",
        definition=pinned.document,
        used_by=[],
    )
    if file is not None:
        content = read_pinned_file(checkout, pinned.document, file)
        if content is None:
            _require_listed(name, pinned.document, file)
            raise refusal
        shown["content"] = _decode_file(file, content)
    return shown


def _require_listed(name: str, document: Document, file: str) -> None:
    known = sorted(document.get("skill_files", ()))
    if join_path(file) not in known:
        otherwise = f"its files are {some(known)}" if known else "only a skill has other files"
        hint = did_you_mean(file, known, otherwise)
        raise Refusal(Code.NOT_FOUND, f"`{name}` has no file `{file}`", hint)


def read_skill_text(definitions: Definitions, name: str, file: str) -> str:
    """Return a file of a directive's skill, whatever any walk is pinned to."""
    document = read_document(definitions, look_up(definitions, name, "directive"))
    return _decode_file(file, _read_skill_file(definitions, name, document, file))


def _read_skill_file(definitions: Definitions, name: str, document: Document, file: str) -> bytes:
    _require_listed(name, document, file)
    source = definitions.source()
    path, _ = resolve(source, join_path(document["skill"], file))
    return source.read(path)


def _decode_file(file: str, content: bytes) -> str:
    try:
        return decode(content)
    except Unreadable as error:
        message = f"{file} cannot be served as text: {error}"
        raise Refusal(Code.NOT_TEXT, message, "read it from the work tree") from None
