"""One edit of one definition: validated with all the others, then written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.locks import hold_lock
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import counted, did_you_mean
from syncd.core.check.new_diagnostics import PROOF_ERRORS, find_new_diagnostics
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.core.formats import schema as schemas
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.inline import format_inline
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.formats.yaml.write import format_yaml
from syncd.repo.check import load_catalog, read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.editing.refusals import (
    refuse_changed_file,
    refuse_edit,
    refuse_missing_config,
    refuse_not_checked_out,
    refuse_taken_file,
    require_not_ignored,
)
from syncd.repo.library_files import require_own_file
from syncd.storage.git import sources

_PATIENCE_SECONDS = 120
_MOST_WARNINGS = 10


class Edit:
    """An open edit. `document` is the definition as its file has it, or None if it is new."""

    def __init__(self, checkout: Checkout, kind: str, name: str) -> None:
        self._checkout = checkout
        self._kind = kind
        self._name = name
        self._source = read_work_tree_to_edit(checkout)
        self.catalog = load_catalog(checkout, self._source)
        if not self.catalog.is_configured:
            raise refuse_missing_config()
        self._entry = self.catalog.names[kind].get(name)
        if self._entry:
            require_own_file(self.catalog.layout, self._entry.target)
        self._content = b""
        self.document = self._open_entry()

    def require_document(self) -> Document:
        if self.document is None:
            otherwise = Hint(Call("list", f"{self._kind}s", worktree=True), " shows what there is")
            hint = did_you_mean(self._name, self.catalog.names[self._kind], otherwise)
            raise Refusal(
                Code.NOT_FOUND, f"there is no {self._kind} `{self._name}` in the work tree", hint
            )
        return self.document

    def update(self, document: Document, *, draft: bool) -> None:
        assert self._entry is not None
        if self._entry.is_included:
            self.create(document, is_user=False, draft=draft)
            return
        file = self._entry.target
        try:
            content = rewrite_yaml(self._content, document, schemas.load_shape(self._kind))
        except NotRewritable as error:
            raise refuse_edit(file, str(error), "make this change in an editor") from None
        self._validate(file, content, draft=draft)
        if content != self._content:
            if files.read(self._locate_on_disk(file)) != self._content:
                raise refuse_changed_file(file, "edit")
            files.replace(self._locate_on_disk(file), content)

    def create(self, document: Document, *, is_user: bool, draft: bool) -> None:
        if not NAME.fullmatch(self._name):
            raise UsageError(
                Code.BAD_ARGUMENT, f"`{self._name}` cannot name a {self._kind}", NAME_RULE
            )
        layout = self.catalog.layout
        file = layout.file_for(self._kind, self._name, "user" if is_user else "")
        on_disk = self._locate_on_disk(file)
        require_not_ignored(self._checkout.location, layout, file)
        content = _format_new_file(document)
        self._validate(file, content, draft=draft)
        if not files.create(on_disk, content):
            raise refuse_taken_file(file)

    def _open_entry(self) -> Document | None:
        if self._entry is None:
            return None
        if self._entry.is_included:
            # Its file stays as it is. An edit writes YAML that links the file and takes its place.
            return self._entry.describe_link()
        return self._read(self._entry.target)

    def _read(self, file: str) -> Document:
        assert self._entry is not None
        content = files.read(self._locate_on_disk(file))
        if content is None:
            raise refuse_not_checked_out(file)
        self._content = content
        try:
            document, problems = read_yaml(decode(content), schemas.load_shape(self._kind))
        except Unreadable as error:
            document, problems = None, [error.problem]
        problems += [
            problem for problem in self._entry.problems if problem.code == Code.DUPLICATE_NAME
        ]
        if problems or not isinstance(document, dict):
            why = problems[0].message if problems else "it does not hold a map"
            raise Refusal(
                Code.BROKEN_DEFINITION,
                f"cannot edit {file}: {why}",
                Hint(Call("check"), " shows what to mend"),
            )
        return document

    def _locate_on_disk(self, file: str) -> str:
        top = self._checkout.location.top
        real = files.resolve_inside(top, file)
        if real != os.path.normpath(os.path.join(top, file)):
            raise refuse_edit(
                file,
                "definitions are not read through this link",
                "replace it with what it leads to",
            )
        return real

    def _validate(self, file: str, content: bytes, *, draft: bool) -> None:
        """Refuse content that brings new errors, and warn of what else it brings."""
        source = sources.with_files(self._checkout.store, self._source, {file: content})
        after = load_catalog(self._checkout, source)
        diagnostics = after.diagnostics()
        new = find_new_diagnostics(diagnostics, self.catalog.diagnostics())
        _require_no_errors(file, new, draft=draft)

        entry = after.names[self._kind][self._name]
        notable = [found for found in diagnostics if found in new or found["file"] == entry.file]
        for diagnostic in notable[:_MOST_WARNINGS]:
            self._checkout.warn(describe_diagnostic(diagnostic))
        if len(notable) > _MOST_WARNINGS:
            self._checkout.warn(Hint(Call("check"), f" shows {len(notable) - _MOST_WARNINGS} more"))
        if entry.left_out:
            self._checkout.warn(f"`{self._name}` is neither served nor proved: {entry.left_out}")


@contextmanager
def open_edit(checkout: Checkout, kind: str, name: str) -> Iterator[Edit]:
    with hold_edit_lock(checkout):
        yield Edit(checkout, kind, name)


@contextmanager
def hold_edit_lock(checkout: Checkout) -> Iterator[None]:
    """Edits take turns, as each is validated against what the one before left."""
    busy = Fault(
        Code.EDIT_BUSY,
        f"another edit has held this worktree for {_PATIENCE_SECONDS} s",
        "try again once it is over",
    )
    with hold_lock(checkout.location.worktree_path("edit.lock"), _PATIENCE_SECONDS, busy):
        yield


def _format_new_file(document: Document) -> bytes:
    """Write a definition as YAML. A path's steps go one to a line, since more will be added."""
    settings = {key: value for key, value in document.items() if key != "steps"}
    text = format_yaml(settings) if settings else ""
    if document.get("steps"):
        text += "steps:\n" + "".join(f"  - {format_inline(step)}\n" for step in document["steps"])
    return text.encode()


def _require_no_errors(file: str, diagnostics: list[Diagnostic], *, draft: bool) -> None:
    errors = [diagnostic for diagnostic in diagnostics if diagnostic["severity"] == "error"]
    if draft:
        errors = [error for error in errors if not _may_be_mended_later(error)]
    if not errors:
        return
    message = (
        f"{file} was not written, as this would bring {counted(len(errors), 'error')}: "
        f"{describe_diagnostic(errors[0])}"
    )
    hint = errors[0]["hint"]
    if all(map(_may_be_mended_later, errors)):
        hint += "; if a later edit mends it, pass draft=True"
    raise Refusal(Code.INVALID_EDIT, message, hint, diagnostics=errors)


def _may_be_mended_later(error: Diagnostic) -> bool:
    return error["code"] in (*PROOF_ERRORS, Code.UNKNOWN_REFERENCE)


def describe_diagnostic(diagnostic: Diagnostic) -> str:
    label = f"{diagnostic['severity']}[{diagnostic['code']}]"
    return f"{diagnostic['file']}: {label}: {diagnostic['message']}"
