"""Rewrites what lies between `<!-- generated: NAME -->` and `<!-- end generated -->`. `make docs` runs this.

NAME is `commands`, `starter paths`, or `keys SCHEMA`, where SCHEMA may go on with `#` and one of its definitions.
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
    def row(file):
        path = read_yaml(file.read_text("utf-8"))[0]
        when = path.get("applies_when")
        applies = (
            "always" if when is None else f"`{when if isinstance(when, str) else json.dumps(when)}`"
        )
        link = f"[`{file.stem}`](../{name_of(file)})"
        return (
            link,
            path.get("path_type", "chain" if "contracts" in path else "canonical"),
            applies,
            path["description"],
        )

    return table(
        ("Path", "Type", "Applies", "Purpose"),
        map(row, sorted((PROJECT / "paths").rglob("*.yaml"))),
    )


def generate(name):
    if name.startswith("keys "):
        return key_table(name.removeprefix("keys "))
    return {"commands": command_reference, "starter paths": starter_paths}[name]()


def regenerated(text):
    return _PART.sub(lambda part: f"{part[1]}\n{generate(part[2])}\n\n{part[3]}", text)


def main():
    for page in PAGES:
        old = page.read_text("utf-8")
        if (new := regenerated(old)) != old:
            page.write_text(new, "utf-8")
            print(f"Rewrote {name_of(page)}")


if __name__ == "__main__":
    main()
