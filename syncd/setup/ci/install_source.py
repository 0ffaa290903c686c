"""Finds where a CI job can install this syncd from."""

import json
import re
from urllib.parse import urlsplit


def find_install_source() -> str:
    """Return the URL that pip installed syncd from, or "" if no other machine could use it."""
    from importlib import metadata

    try:
        origin = json.loads(metadata.distribution("syncd").read_text("direct_url.json") or "{}")
        parts = urlsplit(origin["url"])
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return ""
    # The job's file is committed, and a user or a query may be a credential.
    if parts.scheme not in ("https", "http", "ssh") or parts.query:
        return ""
    user = "git@" if parts.scheme == "ssh" and parts.username == "git" else ""
    host = parts.netloc.rpartition("@")[2]
    url = f"{parts.scheme}://{user}{host}{parts.path}"
    if origin.get("vcs_info"):
        url = f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    if origin.get("subdirectory"):
        url += f"#subdirectory={origin['subdirectory']}"
    return url if re.fullmatch(r"[\w.:/@+~%#=-]+", url) else ""
