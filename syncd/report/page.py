"""The report as one HTML file, which has no script and asks for nothing from anywhere."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable

from jinja2 import Environment, PackageLoader, StrictUndefined

from syncd.base.replies.reports import Report
from syncd.base.version import __version__
from syncd.base.wording import clipped, counted, percent, points, some
from syncd.chains.coverage_table import summarise_coverage
from syncd.core.render import usage
from syncd.core.render.phrases import author_name, format_duration, format_minute
from syncd.report import charts
from syncd.report.details import SuiteDetails
from syncd.report.listing import Listing
from syncd.report.outputs import cut
from syncd.report.path_view import lay_out_chain, lay_out_path
from syncd.report.prompts import choose_title
from syncd.report.step_findings import list_findings
from syncd.report.suite_view import abbreviate_count, build_suite_view

_MAX_DRAWINGS = 40  # of paths, and of chains
# Controls, overrides of direction and halves of characters would hide or reorder nearby text.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def render_page(report: Report, details: Mapping[str, SuiteDetails] | None = None) -> bytes:
    style = join_files([files("syncd.report") / "templates"], ".css", first=["page.css"])
    suites = report["suites"]
    paths = report["paths"][:_MAX_DRAWINGS]
    chains = report["chains"][:_MAX_DRAWINGS]
    template = create_environment().get_template("page.html")
    html = template.render(
        report=report,
        details=details or {},
        suites=[build_suite_view(suite, len(suites)) for suite in suites],
        paths=[(path, lay_out_path(path)) for path in paths],
        chains=[(chain, lay_out_chain(chain["graph"])) for chain in chains],
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        version=__version__,
    )
    return spell_invisible(html).encode()


def spell_invisible(html: str) -> str:
    return _INVISIBLE.sub(_spell_escape, html)


def join_files(folders: Sequence[Traversable], suffix: str, first: Sequence[str]) -> str:
    """Join the files with a suffix: those that the rest build on `first`, then by name."""
    sources = [source for folder in folders for source in folder.iterdir()]
    by_name = {source.name: source for source in sources if source.name.endswith(suffix)}
    names = [*first, *sorted(by_name.keys() - first)]
    return "\n".join(by_name[name].read_text(encoding="utf-8") for name in names)


def create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("syncd.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "amount": lambda value: "n/a" if value is None else abbreviate_count(value),
        "author_name": author_name,
        "clipped": clipped,
        "counted": counted,
        "cut": cut,
        "duration": format_duration,
        "minute": format_minute,
        "percent": lambda share: "n/a" if share is None else percent(share),
        "points": points,
        "short_commit": _shorten_commit,
        "some": some,
    }
    environment.globals |= {
        "charts": charts,
        "describe_usage_changes": usage.describe_changes,
        "format_usage": usage.format_amount,
        "choose_title": choose_title,
        "Listing": Listing,
        "list_findings": list_findings,
        "summarise_coverage": summarise_coverage,
    }
    return environment


def _shorten_commit(commit: str) -> str:
    suffix = "-dirty" if commit.endswith("-dirty") else ""
    return commit[:8] + suffix


def _spell_escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()
