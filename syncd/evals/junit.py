"""An eval's results as JUnit XML, which CI systems show beside their own tests."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from syncd.base.replies.evals import Evaluated, Run, SuiteResult

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_COUNTED_TAGS = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}
_WHY_SKIPPED = {
    "pending": "it has not run",
    "incomplete": "not all its attempts have run",
    "ungraded": "it asserts nothing",
}


def render_junit(evaluated: Evaluated) -> bytes:
    root = Element("testsuites", name="syncd")
    for result in evaluated["suites"]:
        root.append(_build_suite(result))
    _set_counts(root)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _build_suite(result: SuiteResult) -> Element:
    name = _escape(result["suite"])
    suite = Element("testsuite", name=name)
    for run in result["runs"]:
        suite.append(_build_case(name, run))
    for breach in result["breaches"]:
        if breach["case"] is None:
            case = SubElement(suite, "testcase", name=f"({breach['limit']})", classname=name)
            _add_outcome(case, "failure", breach["message"])
    error = result["error"]
    if error:
        case = SubElement(suite, "testcase", name="(the suite)", classname=name)
        _add_outcome(case, "error", error["message"], error["hint"])
    _set_counts(suite)
    return suite


def _build_case(suite: str, run: Run) -> Element:
    seconds = (run["duration_ms"] or 0) / 1000
    case = Element("testcase", name=_escape(run["case"]), classname=suite, time=f"{seconds:.3f}")
    if run["status"] == "error":
        _add_outcome(case, "error", run["error"] or "")
    elif run["status"] == "failed":
        failed = [result for result in run["assertion_results"] if not result["passed"]]
        message = "; ".join(result["text"] for result in failed)
        detail = "\n".join(f"{result['text']}\n  {result['evidence']}" for result in failed)
        _add_outcome(case, "failure", message, detail)
    elif run["status"] != "passed":
        _add_outcome(case, "skipped", _WHY_SKIPPED[run["status"]])
    return case


def _add_outcome(case: Element, tag: str, message: str, detail: str = "") -> None:
    outcome = SubElement(case, tag, message=_escape(message))
    outcome.text = _escape(detail)


def _set_counts(element: Element) -> None:
    for attribute, tag in _COUNTED_TAGS.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))


def _escape(text: str) -> str:
    """Spell out the characters that XML cannot hold in any form."""
    return _NOT_IN_XML.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
