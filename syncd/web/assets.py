"""The stylesheet, the script and the icon."""

from importlib.resources import files
from typing import NamedTuple

from syncd.report.page import join_files


class Asset(NamedTuple):
    media_type: str
    content: bytes


def load_assets() -> dict[str, Asset]:
    static = files("syncd.web") / "static"
    shared = files("syncd.report") / "templates"
    style = join_files([shared, static], ".css", first=["page.css", "app.css"])
    script = join_files([static], ".js", first=["live.js"])
    return {
        "style.css": Asset("text/css", style.encode()),
        "script.js": Asset("text/javascript", script.encode()),
        "icon.svg": Asset("image/svg+xml", (static / "icon.svg").read_bytes()),
    }
