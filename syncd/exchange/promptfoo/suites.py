"""Builds a suite from one of promptfoo's prompts and all its tests."""

from syncd.base.wording import free_name
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import Assertion
from syncd.core.definitions.suites.variables import find_variables
from syncd.exchange.drafts import drop_empty
from syncd.exchange.problems import Unconvertible
from syncd.exchange.promptfoo.assertions import AssertionConverter
from syncd.exchange.promptfoo.source import Source
from syncd.exchange.promptfoo.templates import format_value, require_plain
from syncd.exchange.promptfoo.tests import TRANSFORMS, Test


class SuiteBuilder:
    """Converts the tests once, for any prompt. `transform` is that of the suites' provider."""

    def __init__(
        self, source: Source, default: Document, tests: list[Test], transform: object
    ) -> None:
        self._source = source
        self._tests = tests
        self._transform = transform
        defaults = [self._convert_defaults(default, test) for test in tests]
        # What `defaultTest` asserts is written once, if it is the same for every case.
        self._shared = [item for item in defaults[0] if all(item in other for other in defaults)]
        self._assertions = [
            self._convert_own(test) + [item for item in inherited if item not in self._shared]
            for test, inherited in zip(tests, defaults, strict=True)
        ]

    def build(self, prompt: str) -> Document:
        """Return a suite's `prompt`, `assertions` and `cases`."""
        cases: dict[str, Document] = {}
        for test, assertions in zip(self._tests, self._assertions, strict=True):
            with self._source.reporting(test.record):
                case_id = free_name(test.id, cases)
                cases[case_id] = {"id": case_id} | self._build_case(test, prompt, assertions)
        suite = {"prompt": prompt, "assertions": self._shared, "cases": list(cases.values())}
        return drop_empty(suite)

    def _build_case(self, test: Test, prompt: str, assertions: list[Assertion]) -> Document:
        prefix = format_value(test.options.get("prefix"))
        suffix = format_value(test.options.get("suffix"))
        require_plain([prefix, suffix])
        own_prompt = prefix + prompt + suffix
        values = {name: text for name, text in test.values.items() if "." not in name}
        for name in find_variables([own_prompt, assertions, self._shared]):
            if name not in test.values:
                reason = "a test has no such var, so it is empty there, as in promptfoo"
                self._source.skip(f"{{{{{name}}}}}", reason)
            values[name] = test.values.get(name, "")
        case = {
            "prompt": own_prompt if own_prompt != prompt else None,
            "vars": values,
            "assertions": assertions,
            "metadata": test.metadata,
        }
        return drop_empty(case)

    def _convert_defaults(self, default: Document, test: Test) -> list[Assertion]:
        if test.options.get("disableDefaultAsserts"):
            return []
        converter = AssertionConverter(self._source, test.values, "defaultTest")
        return [item for written in default["assert"] for item in converter.convert(written)]

    def _convert_own(self, test: Test) -> list[Assertion]:
        converter = AssertionConverter(self._source, test.values, test.record)
        assertions = [item for written in test.assertions for item in converter.convert(written)]
        transforms = [self._transform, *(test.options.get(key) for key in TRANSFORMS)]
        for transform in filter(None, transforms):
            error = Unconvertible(
                "it is code, and the assertions would test the output without it",
                "make them fit the whole output, and remove the one that stands in for this",
            )
            assertions.append(converter.stand_in("transform", transform, error))
        return assertions
