"""Rewrites the generated parts of the docs. `make docs` runs this.

A part lies between `<!-- generated: NAME -->` and `<!-- end generated -->`. NAME is `commands`,
`starter paths`, or `keys SCHEMA`, where SCHEMA may go on with `#` and one of its definitions.
"""

import json
import re

from syncd.core.formats.yaml.read import read_yaml
from tests.docs.commands import command_reference
from tests.docs.keys import key_table
from tests.docs.pages import PAGES, name_of, table
from tests.repos import PROJECT

_PART = re.compile(
    r"^(<!-- generated: (.+?) -->\n).*?^(<!-- end generated -->)$", re.MULTILINE | re.DOTALL
)


def starter_paths():
    files = sorted((PROJECT / "paths").rglob("*.yaml"))
    return table(("Path", "Type", "Applies", "Purpose"), map(_describe_path, files))


def _describe_path(file):
    path = read_yaml(file.read_text("utf-8"))[0]
    link = f"[`{file.stem}`](../../{name_of(file)})"
    kind = path.get("path_type", "chain" if "contracts" in path else "canonical")
    return link, kind, _describe_condition(path.get("applies_when")), path["description"]


def _describe_condition(condition):
    if condition is None:
        return "always"
    return f"`{condition if isinstance(condition, str) else json.dumps(condition)}`"


def generate(name):
    if name.startswith("keys "):
        return key_table(name.removeprefix("keys "))
    return {"commands": command_reference, "starter paths": starter_paths}[name]()


def regenerated(text):
    return _PART.sub(lambda part: f"{part[1]}\n{generate(part[2])}\n\n{part[3]}", text)


def main():
    for page in PAGES:
        old = page.read_text("utf-8")
        new = regenerated(old)
        if new != old:
            page.write_text(new, "utf-8")
            print(f"Rewrote {name_of(page)}")


if __name__ == "__main__":
    main()
