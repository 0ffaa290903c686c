"""The report as one HTML file, which has no script and asks for nothing from anywhere."""

import base64
import hashlib
import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from syncd.base.replies.reports import Report
from syncd.base.version import __version__
from syncd.base.wording import clipped, counted, percent, points, some
from syncd.chains.coverage_table import headline
from syncd.core.render.phrases import minute, person
from syncd.report import charts
from syncd.report import graph_layout as maps
from syncd.report.path_view import chain_map, path_map
from syncd.report.suite_view import amount, suite_view

_MOST_MAPS = 40
_MOST_CONTRACTS_DRAWN = 100
# Controls, overrides of direction and halves of characters would hide or reorder the text around them.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def page(report: Report) -> bytes:
    style = (files("syncd.report") / "templates" / "page.css").read_text(encoding="utf-8")
    environment = Environment(
        loader=PackageLoader("syncd.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "amount": lambda value: "n/a" if value is None else amount(value),
        "percent": lambda share: "n/a" if share is None else percent(share),
        "person": person,
        "when": minute,
        "version": lambda version: version[:8] + "-dirty" * version.endswith("-dirty"),
        **{function.__name__: function for function in (clipped, counted, points, some)},
    }
    environment.globals |= {"charts": charts, "maps": maps, "headline": headline}
    text = environment.get_template("page.html").render(
        report=report,
        suites=[suite_view(suite, len(report["suites"])) for suite in report["suites"]],
        paths=[
            (path, path_map(path) if path["steps"] else None)
            for path in report["paths"][:_MOST_MAPS]
        ],
        chains=[
            (
                chain,
                chain_map(chain["graph"])
                if len(chain["graph"]["steps"]) <= _MOST_CONTRACTS_DRAWN
                else None,
            )
            for chain in report["chains"][:_MOST_MAPS]
        ],
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        version=__version__,
    )
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text).encode()
