"""Adds models to .syncd.yaml, beside those that it has."""

from syncd.base.wording import numbered
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.read import read_document
from syncd.core.formats.schema import load_shape
from syncd.core.formats.text import decode_verbatim, encode_like
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.write import format_yaml
from syncd.exchange.problems import Unconvertible
from syncd.exchange.promptfoo.providers import Provider
from syncd.repo.file_writer import FileWriter


class Models:
    def __init__(self, writer: FileWriter) -> None:
        self._writer = writer
        self._content = writer.read(CONFIG_FILE) or b""
        self._config: Document = read_document("config", self._content)[0] or {}
        self.added: dict[str, Document] = {}

    def add(self, provider: Provider) -> str:
        """Return the name of a provider's model: its own, unless another model has that."""
        known = self._config.get("models", {}) | self.added
        names = numbered(provider.name, "{}-{}")
        name = next(name for name in names if known.get(name, provider.model) == provider.model)
        if name not in known:
            self.added[name] = provider.model
        return name

    def save(self) -> None:
        """Raises Unconvertible if the file's layout does not allow it."""
        if not self.added:
            return
        wanted = self._config | {"models": self._config.get("models", {}) | self.added}
        try:
            content = self._append_block(wanted)
            content = content or rewrite_yaml(self._content, wanted, load_shape("config"))
        except NotRewritable as error:
            message = f"the models cannot be added to {CONFIG_FILE}: {error}"
            raise Unconvertible(message, "write `models` there without aliases") from None
        self._writer.put(CONFIG_FILE, content)

    def _append_block(self, wanted: Document) -> bytes | None:
        """Return the file with `models` at its end, if that will do. An edit makes a long line."""
        text = decode_verbatim(self._content)
        block = "\n" + format_yaml({"models": self.added})
        if "\r\n" in text:
            block = block.replace("\n", "\r\n")
        content = encode_like(text + block, self._content)
        document, problems = read_document("config", content)
        return content if document == wanted and not problems else None
