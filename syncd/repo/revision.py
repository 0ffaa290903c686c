"""The definitions and files of one revision, and the commands and endpoints that they name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.core.definitions.commands.scripts import UNDER_THE_ROOT, find_scripts
from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import Source, join_path
from syncd.core.definitions.suites.fixtures import find_input_files
from syncd.effects.helpers import request_grant
from syncd.effects.models import ModelSpec, find_endpoint
from syncd.effects.trust import Command, Grant


class Revision(NamedTuple):
    """One commit or the work tree, whether it is read from the index or parsed from git."""

    config: Mapping[str, Any]
    source: Source
    commit: str | None
    is_work_tree: bool
    names: Callable[[str], list[str]]  # of a kind, those that are served
    document: Callable[[str, str], Document]
    broken: Callable[[str], dict[str, str]]  # of a kind, those that are left out, and why
    # The revisions at which outputs with these hashes were made by the first rules for evals.
    load_measured: Callable[[Iterable[str]], list["Revision"]]
    build_agent_subject: Callable[..., Any]  # The checkout's, with the checkout given.

    def model(self, name: str) -> ModelSpec:
        config = self.config.get("models", {}).get(name)
        if config is None:
            raise _explain_broken_config(f"the model {name}")
        if "command" in config:
            inputs = self.find_inputs(config.get("inputs", ()))
            return ModelSpec(name, config, self.command(config["command"], inputs))
        return ModelSpec(name, config, find_endpoint(config))

    def helper_grant(self, run: Document) -> Grant:
        if "command" in run:
            return self.command(run["command"])
        name = run["http"]["service"]
        service = self.config.get("services", {}).get(name)
        if service is None:
            raise _explain_broken_config(f"the service {name}")
        return request_grant(run["http"], service)

    def find_inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Return the ids of the named files, and of all the files in the named folders."""
        ids: dict[str, str] = {}
        for name in names:
            ids |= find_input_files(self.source, name)
        return ids

    def command(
        self, arguments: Sequence[str], inputs: Mapping[str, str] = {}, reach: int | None = None
    ) -> Command:
        """Describe a command with the files that it depends on, by their blob ids.

        A script that the first `reach` arguments name is an input, even if `inputs` lacks it.
        """
        scripts = find_scripts(arguments, reach)
        for argument in arguments:
            scripts += UNDER_THE_ROOT.findall(argument)
        blobs = dict(inputs)
        for script in scripts:
            blob = find_input_files(self.source, script).get(join_path(script))
            if blob:
                blobs[join_path(script)] = blob
        return Command(tuple(arguments), blobs)


def _explain_broken_config(what: str) -> Refusal:
    hint = Hint(Call("check"), " shows what to mend")
    return Refusal(Code.BROKEN_CONFIG, f"{what} cannot be read from .syncd.yaml", hint)
