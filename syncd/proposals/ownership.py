"""Which files belong to a definition, and so can be proposed."""

from collections.abc import Iterator

from syncd.core.check.catalog import Catalog
from syncd.core.definitions.source import join_path

_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")


class Ownership:
    """The files of the definitions that a base has, or would have after a change."""

    def __init__(self, before: Catalog, after: Catalog) -> None:
        self._layout = before.layout
        self._files = {*_list_files(before, is_base=True), *_list_files(after, is_base=False)}

    def has(self, file: str) -> bool:
        if self._layout.slot(file) or self._layout.includes(file):
            return True
        return file in self._files and not _may_be_a_setting(file)


def _list_files(catalog: Catalog, *, is_base: bool) -> Iterator[str]:
    for entry in catalog.entries:
        for attachment in entry.attachments:
            # Or else any file could be proposed, along with a directive that names it.
            if is_base or attachment.reference.kind != "file" or _is_markdown(attachment.file):
                yield attachment.file
            folder = attachment.file.rpartition("/")[0]
            yield from (join_path(folder, name) for name in attachment.others)


def _may_be_a_setting(file: str) -> bool:
    """Return whether a file lies where tools and CI keep what they run, as in .github/."""
    return file.startswith(".") and not _is_markdown(file) and "/skills/" not in file


def _is_markdown(file: str) -> bool:
    return file.lower().endswith(_MARKDOWN)
