"""Copies the starter library into a repository."""

from pathlib import Path

from syncd.base.bundled import find_bundled
from syncd.core.definitions.layout import TOP_FOLDERS
from syncd.core.definitions.paths.calls import list_callees
from syncd.core.definitions.read import read_document
from syncd.core.definitions.source import join_path
from syncd.repo.file_writer import FileWriter

_Definitions = dict[tuple[str, str], str]  # Each one's path, by its kind and name.
# It needs an agent and costs money, so it is no definition until the user renames it.
_AGENT_SUITE = "small_change_by_agent.yaml.example"


def add_starter_library(writer: FileWriter) -> None:
    """Add each bundled definition, unless the user has one of that kind and name."""
    existing = writer.find_definitions()
    writer.add(".syncd/run-test.sh", Path(find_bundled("hooks/run-test.sh")).read_bytes())
    for folder in TOP_FOLDERS:
        source = Path(find_bundled(folder))
        for file in sorted(source.rglob("*.yaml")):
            path = join_path(writer.layout.root, folder, file.relative_to(source).as_posix())
            slot = writer.layout.slot(path)
            if slot and (slot.kind, slot.name) in existing:
                writer.kept.append(existing[slot.kind, slot.name])
            elif slot and _uses_users_path(writer, slot.kind, file, existing):
                continue  # It was written for the starter's path of that name.
            else:
                writer.add(path, file.read_bytes())
    agent_suite = Path(find_bundled("evals"), _AGENT_SUITE).read_bytes()
    writer.add(join_path(writer.layout.root, "evals", _AGENT_SUITE), agent_suite)


def _uses_users_path(writer: FileWriter, kind: str, file: Path, existing: _Definitions) -> bool:
    """Return whether a starter file tests or calls a path that the user has another version of."""
    if kind not in ("suite", "path"):
        return False
    document, _ = read_document(kind, file.read_bytes())
    names = [document["subject"]["path"]] if kind == "suite" else list_callees(document)
    for name in names:
        starter_path = Path(find_bundled(f"paths/{name}.yaml"))
        users_path = existing.get(("path", name))
        if users_path and writer.read(users_path) != starter_path.read_bytes():
            return True
        if _uses_users_path(writer, "path", starter_path, existing):
            return True
    return False
