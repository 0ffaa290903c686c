"""The `waive` operation: a person lets what is uncovered go without a walk. No agent has it."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.cover import Waiver
from syncd.base.wording import counted, printable, some
from syncd.core.engine.fingerprints import format_fingerprint
from syncd.effects.secrets import Masker
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.review.cover.cover import Cover, find_cover
from syncd.review.cover.replies import list_unwalked
from syncd.storage.git.branches import Branch, load_branch
from syncd.storage.git.status import list_uncommitted
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.records.work import FileChange, WaiverRecord, Work


def waive(checkout: Checkout, base: str | None = None, *, reason: str) -> Waiver:
    """Waive the files at HEAD that no walk covers, against `base` or else the default branch.

    It holds for their present content. A review then names who waived what, and why.
    """
    clean_reason = clean_text(reason, "reason", Masker(checkout.config()))
    if clean_reason is None:
        hint = Hint("say why no walk is needed, with ", Option("reason", "TEXT"))
        raise UsageError(Code.USAGE, "a waiver needs a reason", hint)
    branch = load_branch(checkout.store, base, checkout.remote())
    cover = find_cover(checkout, branch)
    if cover is None or not cover.unwalked:
        message = f"HEAD has no change against {branch.base} that lacks a walk"
        raise Refusal(
            Code.NOTHING_TO_WAIVE, message, "if one is not committed yet, commit it first"
        )

    work = Work(changes=_describe_changes(checkout, branch, cover), base=branch.merge_base)
    with checkout.journal() as journal:
        record = WaiverRecord(
            **journal.draft("waiver"),
            reason=clean_reason,
            work=work.escape_names(),
            walks=sorted(walk.id for walk in cover.walks),
        )
        journal.append(f"waive {counted(len(work.changes), 'file')}", [record])

    edited = [
        printable(file) for file in list_uncommitted(checkout.location) if file in work.changes
    ]
    if edited:
        checkout.warn(f"the uncommitted edits to {some(edited, 3)} are not waived")
    return Waiver(
        id=record.id,
        base=branch.base,
        reason=record.reason,
        author=record.author,
        time=record.time,
        files=list_unwalked(cover),
    )


def _describe_changes(checkout: Checkout, branch: Branch, cover: Cover) -> dict[str, FileChange]:
    """Describe each uncovered file as a change. One that the branch lacks is an empty change."""
    versions = Versions(checkout.store)
    edits = {
        file: Edit(versions.find(branch.merge_base, file), versions.find(branch.head, file))
        for file in cover.unwalked
    }
    line_counts = versions.count_lines(list(edits.values()))
    return {
        file: FileChange(
            before=edit.before,
            after=edit.after,
            fingerprint=format_fingerprint(versions.subtract(edit.after, edit.before)),
            lines=lines,
        )
        for (file, edit), lines in zip(edits.items(), line_counts, strict=True)
    }
