"""An eval's results as JUnit XML, which CI systems show beside their own tests."""

import re
from xml.etree import ElementTree

from syncd.base.replies.evals import Evaluated, Run, SuiteResult

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_SKIPPED = {
    "pending": "it has not run",
    "incomplete": "not all its attempts have run",
    "ungraded": "it asserts nothing",
}


def as_junit(result: Evaluated) -> bytes:
    top = ElementTree.Element("testsuites", name="syncd")
    for suite in result["suites"]:
        top.append(_suite(suite))
    _count(top)
    ElementTree.indent(top)
    return bytes(ElementTree.tostring(top, "utf-8", xml_declaration=True)) + b"\n"


def _suite(result: SuiteResult) -> ElementTree.Element:
    name = result["suite"]
    element = ElementTree.Element("testsuite", name=_safe(name))
    for run in result["runs"]:
        element.append(_case(name, run))
    if trouble := result["error"]:
        whole = ElementTree.SubElement(
            element, "testcase", name="(the suite)", classname=_safe(name)
        )
        _mark(whole, "error", trouble["message"], trouble["hint"])
    _count(element)
    return element


def _case(suite: str, run: Run) -> ElementTree.Element:
    seconds = f"{(run['duration_ms'] or 0) / 1000:.3f}"
    element = ElementTree.Element(
        "testcase", name=_safe(run["case"]), classname=suite, time=seconds
    )
    if run["status"] == "error":
        _mark(element, "error", run["error"] or "")
    elif run["status"] == "failed":
        failed = [one for one in run["assertion_results"] if not one["passed"]]
        detail = "\n".join(f"{one['text']}\n  {one['evidence']}" for one in failed)
        _mark(element, "failure", "; ".join(one["text"] for one in failed), detail)
    elif run["status"] != "passed":
        _mark(element, "skipped", _SKIPPED[run["status"]])
    return element


def _mark(case: ElementTree.Element, kind: str, message: str, detail: str = "") -> None:
    ElementTree.SubElement(case, kind, message=_safe(message)).text = _safe(detail)


def _count(element: ElementTree.Element) -> None:
    element.set("tests", str(len(element.findall(".//testcase"))))
    for name, tag in _COUNTED.items():
        element.set(name, str(len(element.findall(f".//{tag}"))))


def _safe(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
