"""The operation `import promptfoo`."""

import os
import re
from collections import Counter
from pathlib import Path

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Imported
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.exchange.account import Account
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, RenderedDraft, drop_empty, transliterate
from syncd.exchange.problems import Unconvertible
from syncd.exchange.promptfoo.models import Models
from syncd.exchange.promptfoo.prompts import Prompt, read_prompts
from syncd.exchange.promptfoo.providers import Provider, convert_provider, read_providers
from syncd.exchange.promptfoo.source import Source, read_data, require_map, require_no_code
from syncd.exchange.promptfoo.suites import SuiteBuilder
from syncd.exchange.promptfoo.templates import format_value
from syncd.exchange.promptfoo.tests import read_default_test, read_tests
from syncd.exchange.sources import require_paths
from syncd.repo.checkout import Checkout

_COUNTED = ("suites", "cases", "directives", "models")
_USUAL_NAME = "promptfooconfig"
_KEYS = ("prompts", "providers", "targets", "tests", "defaultTest")
_OTHER_KEYS = ("description", "evaluateOptions", "assertionTemplates", "$schema")
_GRADER_KINDS = {"text", "embedding", "classification", "moderation"}
# Without one of these, tests are missing or mean something else.
_LOSSES = {
    "scenarios": "write their tests out under `tests`",
    "redteam": "have promptfoo generate the tests, and import those",
    "extensions": "see that the cases are right without that code",
}


def import_promptfoo(checkout: Checkout, file: str | os.PathLike[str]) -> Imported:
    """Convert a promptfoo configuration, named from the current directory, to suites and models.

    Overwrites nothing, commits nothing, and runs none of its code.
    """
    account = Account()
    source = Source(_find_config(os.fspath(file)), checkout.location.top, account)
    try:
        return _convert(checkout, source)
    except Unconvertible as error:
        source.report(None, error)
        return account.build_reply(_COUNTED)


def _find_config(path: str) -> str:
    require_paths([path], f"name promptfoo's configuration, such as {_USUAL_NAME}.yaml")
    files = (os.path.join(path, _USUAL_NAME + suffix) for suffix in (".yaml", ".yml", ".json"))
    return next(filter(os.path.isfile, files), path)


def _convert(checkout: Checkout, source: Source) -> Imported:
    _read_config(source)
    default = read_default_test(source)
    prompts = read_prompts(source)
    providers = read_providers(source)
    tests = read_tests(source, default)
    if not prompts or not tests:
        raise Unconvertible("no prompt or no test is left, so nothing is imported", "mend those")
    builder = SuiteBuilder(source, default, tests, providers[0].transform if providers else None)

    destination = Destination(checkout)
    models = Models(destination.writer)
    settings = _read_settings(source) | _add_models(source, models, providers, default)
    rendered = []
    for number, prompt in enumerate(prompts, 1):
        name = _name_suite(source.file)
        if len(prompts) > 1:
            name += f"-{number}"
        with source.reporting(f"suite {name}"):
            drafts = _draft_suite(name, prompt, settings | builder.build(prompt.text))
            rendered += _render_drafts(drafts, destination)
    if not rendered:
        return source.account.build_reply(_COUNTED)
    models.save()
    reply = destination.write_drafts(rendered, _COUNTED, source.account)
    reply["counts"]["models"] = len(models.added)
    if models.added:
        reply["written"] = sorted({CONFIG_FILE, *reply["written"]})
    return reply


def _read_config(source: Source) -> None:
    require_no_code(source.file)
    config = read_data(source.file)
    if not isinstance(config, dict) or config.keys().isdisjoint(_KEYS):
        raise Refusal(
            Code.NOTHING_TO_IMPORT,
            f"there are no prompts, providers or tests in {source.file}",
            f"name promptfoo's configuration, such as {_USUAL_NAME}.yaml",
        )
    source.config = config
    source.skip_others(config, (*_KEYS, *_OTHER_KEYS, *_LOSSES))
    for key, hint in _LOSSES.items():
        if config.get(key):
            source.report(key, Unconvertible("not imported: syncd has no equal", hint))


def _read_settings(source: Source) -> Document:
    options = require_map(source.config.get("evaluateOptions"), "`evaluateOptions`")
    source.skip_others(options, ["repeat"], "evaluateOptions.")
    description = format_value(source.config.get("description"))
    return drop_empty({"description": description, "repeats": options.get("repeat")})


def _add_models(
    source: Source, models: Models, providers: list[Provider], default: Document
) -> Document:
    """Add the providers and the grader, and return a suite's `subject` and `judge`."""
    settings: Document = {}
    names = [models.add(provider) for provider in providers]
    if names:
        settings["subject"] = {"model": names[0]}
    for provider, name in zip(providers[1:], names[1:], strict=True):
        source.skip(name, "a suite has one subject; `syncd eval SUITE --with NAME` runs another")
        if provider.transform:
            error = Unconvertible("its `transform` is code, and is not imported", "do without it")
            source.report(f"provider {name}", error)
    grader = default["options"].get("provider")
    if isinstance(grader, dict) and grader.keys() <= _GRADER_KINDS:
        source.skip_others(grader, ["text"], "defaultTest.options.provider.")
        grader = grader.get("text")
    if grader:
        with source.reporting("defaultTest.options.provider"):
            settings["judge"] = models.add(convert_provider(source, grader))
    return settings


def _name_suite(file: str) -> str:
    """Name a suite after its file, or after the folder of one that has the usual name."""
    path = Path(os.path.abspath(file))
    stem = path.stem.removeprefix(_USUAL_NAME) or path.parent.name
    name = re.sub(r"[^a-z0-9_]+", "-", transliterate(stem).lower())[:100].strip("-_")
    return name or "promptfoo"


def _draft_suite(name: str, prompt: Prompt, suite: Document) -> list[Draft]:
    if "cases" not in suite:
        raise Unconvertible("none of its tests is left", "mend those")
    if prompt.label:
        suite["description"] = ": ".join(filter(None, [suite.get("description"), prompt.label]))
    drafts = [Draft("suite", name, suite, counts=Counter(suites=1, cases=len(suite["cases"])))]
    if prompt.system:
        suite["directives"] = [name]
        directive = {"description": f"The system prompt of {name}", "instructions": prompt.system}
        drafts.append(Draft("directive", name, directive, counts=Counter(directives=1)))
    return drafts


def _render_drafts(drafts: list[Draft], destination: Destination) -> list[RenderedDraft]:
    destination.require_files(drafts)
    return [RenderedDraft(draft, draft.render(allows_warnings=True)) for draft in drafts]
