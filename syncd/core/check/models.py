"""Checks the models and the agents that are commands against the repository's files."""

from collections.abc import Iterator

from syncd.core.check.suites import check_inputs
from syncd.core.definitions.documents import Document, select
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import Source
from syncd.core.definitions.unfilled import check_command_keys
from syncd.core.formats.problems import Problem


def check_models(source: Source, config: Document) -> Iterator[Problem]:
    for section, noun in (("models", "a model"), ("agents", "an agent")):
        for name, entry in config.get(section, {}).items():
            pointer = (section, name)
            inputs = select(entry, "inputs.*", pointer)
            yield from check_inputs(source, [Reference("input", file, at) for at, file in inputs])
            why = f"{noun} gets its prompt on stdin, and has no state"
            yield from check_command_keys(entry.get("command"), (*pointer, "command"), (), why)
