"""The definitions and files of one revision, and the commands and endpoints that they name."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Source, under
from syncd.core.definitions.suites.fixtures import files_named
from syncd.effects.helpers import request_grant
from syncd.effects.models import ModelSpec, endpoint_of
from syncd.effects.script_arguments import scripts_named
from syncd.effects.trust import Command, Grant

_UNDER_THE_ROOT = re.compile(r"\$\{?SYNCD_ROOT\}?\"?/([\w./-]+)")


class Revision(NamedTuple):
    config: Mapping[str, Any]
    source: Source
    commit: str | None
    is_work_tree: bool
    names: Callable[[str], list[str]]  # of a kind, those that are served
    document: Callable[[str, str], Document]
    broken: Callable[[str], dict[str, str]]  # of a kind, those that are left out, and why

    def model(self, name: str) -> ModelSpec:
        config = self.config.get("models", {}).get(name)
        if config is None:
            raise Refusal(
                Code.BROKEN_CONFIG,
                f"the model {name} cannot be read from .syncd.yaml",
                "`syncd check` shows what to mend",
            )
        return ModelSpec(
            name,
            config,
            self.command(config["command"]) if "command" in config else endpoint_of(config),
        )

    def helper_grant(self, run: Document) -> Grant:
        if "command" in run:
            return self.command(run["command"])
        if (service := self.config.get("services", {}).get(run["http"]["service"])) is None:
            message = f"the service {run['http']['service']} cannot be read from .syncd.yaml"
            raise Refusal(Code.BROKEN_CONFIG, message, "`syncd check` shows what to mend")
        return request_grant(run["http"], service)

    def command(
        self, arguments: Sequence[str], inputs: Mapping[str, str] = {}, reach: int | None = None
    ) -> Command:
        """A script that the first `reach` arguments name is an input, whether or not anyone listed it."""
        named = scripts_named(arguments, reach)
        named += (name for argument in arguments for name in _UNDER_THE_ROOT.findall(argument))
        found = {name: files_named(self.source, name).get(under(name)) for name in named}
        return Command(
            tuple(arguments),
            {**inputs, **{under(name): blob for name, blob in found.items() if blob}},
        )
