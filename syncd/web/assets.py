"""The stylesheet, the script and the icon."""

from collections.abc import Iterable
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

# The rest build on these, and follow by name.
_FIRST = ("page.css", "app.css", "live.js")


class Asset(NamedTuple):
    media_type: str
    content: bytes


def load_assets() -> dict[str, Asset]:
    static = files("syncd.web") / "static"
    sources = [*(files("syncd.report") / "templates").iterdir(), *static.iterdir()]
    return {
        "style.css": Asset("text/css", _join_files(sources, ".css")),
        "script.js": Asset("text/javascript", _join_files(static.iterdir(), ".js")),
        "icon.svg": Asset("image/svg+xml", (static / "icon.svg").read_bytes()),
    }


def _join_files(sources: Iterable[Traversable], suffix: str) -> bytes:
    by_name = {source.name: source for source in sources if source.name.endswith(suffix)}
    names = [name for name in _FIRST if name in by_name]
    names += sorted(by_name.keys() - _FIRST)
    return b"\n".join(by_name[name].read_bytes() for name in names)
