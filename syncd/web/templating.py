"""The templates of the pages. They can use those of the report, and its filters."""

from datetime import UTC, datetime

from jinja2 import ChoiceLoader, Environment, PackageLoader

from syncd.base.version import __version__
from syncd.report.page import create_environment

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))
_LONGEST_AGO_SECONDS = 14 * 86400


def create_templates() -> Environment:
    environment = create_environment()
    environment.loader = ChoiceLoader([PackageLoader("syncd.web"), PackageLoader("syncd.report")])
    environment.auto_reload = False
    environment.filters["ago"] = format_ago
    environment.globals["version"] = __version__
    return environment


def compile_templates(environment: Environment) -> None:
    """Compile them all now, which would add up to 100 ms to the first load of each page."""
    for name in environment.list_templates(extensions=["html"]):
        environment.get_template(name)


def format_ago(timestamp: str) -> str:
    """Say how long ago a recent time was. Give the day of any other."""
    try:
        seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
    except (TypeError, ValueError):
        return timestamp
    if not -60 < seconds < _LONGEST_AGO_SECONDS:
        return timestamp[:10]
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"
