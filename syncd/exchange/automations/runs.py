"""A helper's `run`, where an action says exactly what to run."""

import re
import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from syncd.core.definitions.paths.model import Document
from syncd.exchange.automations.fields import as_map
from syncd.exchange.drafts import shown
from syncd.exchange.sources import Unconvertible

Services = Mapping[str, Mapping[str, str]]

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_SINGLE_QUOTED, _DOUBLE_QUOTED = r"'[^']*'", r'"[^"]*"'


def take_command(action: dict[str, Any], names: list[str]) -> list[str]:
    """Takes what it uses out of `action`. Raises Unconvertible, and takes nothing, where a shell is needed."""
    key = "command" if "command" in action else "script"
    written, arguments = action[key], action.get("args", [])
    command = (
        list(map(_argument, written)) if isinstance(written, list) else _split(str(written), names)
    )
    command += (
        map(_argument, arguments) if isinstance(arguments, list) else _split(str(arguments), names)
    )
    if not command or "${" in command[0]:
        raise Unconvertible("its program is not fixed", "name the program in the helper's `run`")
    setting = [
        f"{name}={_argument(value)}" for name, value in as_map("env", action.get("env", {})).items()
    ]
    if folder := action.get("working_dir") or action.get("cwd"):
        setting = ["-C", str(folder), *setting]
    for used in (key, "args", "env", "working_dir", "cwd"):
        action.pop(used, None)
    return ["env", *setting, *command] if setting else command


def _argument(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _split(line: str, names: list[str]) -> list[str]:
    bare = re.sub(r"\$\{(\w+)\}", lambda found: "x" if found[1] in names else found[0], line)
    # Inside double quotes a shell still expands variables and commands.
    quoted = f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}"
    bare = re.sub(
        quoted, lambda found: re.sub(r"[^$`]", "", found[0]) if found[0][0] == '"' else "x", bare
    )
    if (
        re.search(r"""[|&;<>()$`*?\n"']|(?:^|\s)[~#]|\\\s|^\w+=""", bare.replace("[masked]", ""))
        or '\\"' in line
    ):
        remedy = "put it in a script, and name that in the helper's `run`"
        raise Unconvertible(f"the command {shown(line)} needs a shell", remedy)
    # A backslash that is left is part of a Windows path.
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def take_request(
    action: dict[str, Any], body: dict[str, str], services: Services
) -> tuple[Document, str]:
    """The request, and the base URL of its service as far as the source gives it."""
    method = str(action.get("method", "POST" if body else "GET")).upper()
    target = str(action.get("url") or action.get("endpoint"))
    if method not in _METHODS:
        raise Unconvertible(
            f"{shown(method)} is not a method that syncd sends", "give the helper a `run`"
        )
    if re.match("https?://", target):
        service, base, path = _service_at(target, action.get("service"), services)
    elif "service" in action:
        service, base, path = str(action["service"]), "URL", "/" + target.lstrip("/")
    else:
        raise Unconvertible(
            f"nothing says which service has {shown(target)}",
            "give the helper a `run` that names it",
        )
    request: Document = {"service": service, "method": method, "path": path}
    if body and method == "GET":
        request["path"] += "?&"["?" in path] + "&".join(
            f"{key}={value}" for key, value in body.items()
        )
    elif body:
        request["json"] = body
    for used in ("method", "url" if "url" in action else "endpoint", "service"):
        action.pop(used, None)
    headers = action.get("headers")
    if isinstance(headers, dict) and all(_is_sent_anyway(*header) for header in headers.items()):
        del action["headers"]
    return request, base


def _is_sent_anyway(name: str, value: object) -> bool:
    return name.lower() in ("content-type", "accept") and str(value).lower().startswith(
        "application/json"
    )


def _service_at(url: str, named: object, services: Services) -> tuple[str, str, str]:
    bases = {name: service.get("base_url", "").rstrip("/") for name, service in services.items()}
    for name, base in sorted(bases.items(), key=lambda one: -len(one[1])):
        if base and f"{url}/".startswith(f"{base}/"):
            return name, base, url[len(base) :] or "/"
    try:
        parts = urlsplit(url.replace("[masked]", "masked"))
    except ValueError:
        raise Unconvertible(f"{shown(url)} is not a URL", "give the helper a `run`") from None
    host = parts.netloc.rpartition("@")[2]
    name = str(named or re.sub(r"\W+", "_", host))
    # A service of that name leads elsewhere, so the request must not go to it.
    while name in services:
        name += "_2"
    return name, f"{parts.scheme}://{host}", "/" + re.sub(r"^\w+://[^/?]*/?", "", url)
