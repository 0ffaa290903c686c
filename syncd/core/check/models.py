"""Checks the models that are commands against the repository's files."""

from collections.abc import Iterator

from syncd.core.check.suites import check_inputs
from syncd.core.definitions.documents import Document, select
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import Source
from syncd.core.definitions.unfilled import check_command_keys
from syncd.core.formats.problems import Problem


def check_models(source: Source, config: Document) -> Iterator[Problem]:
    for name, model in config.get("models", {}).items():
        pointer = ("models", name)
        inputs = select(model, "inputs.*", pointer)
        yield from check_inputs(source, [Reference("input", file, at) for at, file in inputs])
        why = "a model gets its prompt on stdin, and has no state"
        yield from check_command_keys(model.get("command"), (*pointer, "command"), (), why)
