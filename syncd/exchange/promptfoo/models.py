"""Adds models to .syncd.yaml, beside those that it has."""

from syncd.base.wording import numbered
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.read import read_document
from syncd.core.formats.yaml.edit import NotRewritable
from syncd.core.formats.yaml.write import format_yaml
from syncd.exchange.config import set_config_key
from syncd.exchange.problems import Unconvertible
from syncd.exchange.promptfoo.providers import Provider
from syncd.repo.file_writer import FileWriter


class Models:
    def __init__(self, writer: FileWriter) -> None:
        self._writer = writer
        self._content = writer.read(CONFIG_FILE) or b""
        config: Document = read_document("config", self._content)[0] or {}
        self._existing: dict[str, Document] = config.get("models", {})
        self.added: dict[str, Document] = {}

    def add(self, provider: Provider) -> str:
        """Return the name of a provider's model: its own, unless another model has that."""
        known = self._existing | self.added
        names = numbered(provider.name, "{}-{}")
        name = next(name for name in names if known.get(name, provider.model) == provider.model)
        if name not in known:
            self.added[name] = provider.model
        return name

    def save(self) -> None:
        """Write the new models. Raises Unconvertible if the file's layout does not allow it."""
        if not self.added:
            return
        models = self._existing | self.added
        block = format_yaml({"models": models})
        try:
            content = set_config_key(self._content, "models", models, block)
        except NotRewritable as error:
            message = f"the models cannot be added to {CONFIG_FILE}: {error}"
            raise Unconvertible(message, "write `models` there without aliases") from None
        self._writer.put(CONFIG_FILE, content)
