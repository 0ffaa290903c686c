"""The rules under `require` in `.syncd.yaml`: which files only a walk may change."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.base.wording import counted
from syncd.core.definitions.documents import Document, Names, select_text
from syncd.core.definitions.scopes import Scope


class Rule(NamedTuple):
    files: Scope
    paths: tuple[str, ...]
    follow_up: str | None  # A path that counts after a walk of one of the others,
    max_lines: int  # for this many lines in all.
    renamed_follow_up: str | None = None

    def names_path(self, path: str) -> bool:
        return path in self.paths or self.names_follow_up(path)

    def names_follow_up(self, path: str) -> bool:
        return path in (self.follow_up, self.renamed_follow_up)

    def add_new_names(self, new_names: Mapping[str, str]) -> "Rule":
        """Return a rule that also knows its paths by the names that a branch gave them."""
        renamed = [new_names[path] for path in self.paths if path in new_names]
        return self._replace(
            paths=(*self.paths, *renamed), renamed_follow_up=new_names.get(self.follow_up or "")
        )

    def describe_paths(self) -> str:
        return " or ".join(self.paths)

    def describe_need(self) -> str:
        need = f"a walk of {self.describe_paths()}"
        if self.follow_up:
            need += f", or after one, {self.follow_up} for up to {counted(self.max_lines, 'line')}"
        return need


def build_rules(config: Mapping[str, Any]) -> list[Rule]:
    rules = []
    for written in config.get("require", ()):
        follow_up = written.get("follow_up", {})
        rules.append(
            Rule(
                files=Scope(written["files"]),
                paths=tuple(written["paths"]),
                follow_up=follow_up.get("path"),
                max_lines=int(follow_up.get("max_lines", 0)),
            )
        )
    return rules


def list_required_paths(config: Document) -> Names:
    """List each place where a rule names a path."""
    routes = ("require.*.paths.*", "require.*.follow_up.path")
    return [named for route in routes for named in select_text(config, route)]
