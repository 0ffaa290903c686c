import json

import pytest

from syncd.core.formats.yaml.read import read_yaml


class Importer:
    """A source folder beside a repository. Each import from it is followed by `syncd check`."""

    def __init__(self, repo, folder):
        self.repo = repo
        self.folder = folder
        folder.mkdir()

    def save(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return file

    def run(self, *sources, code=0, **sections):
        """Import AIFP's JSON. `sections` are saved as one file first."""
        if sections:
            self.save("all.json", sections)
        result = self.repo.syncd("import", "aifp", *(sources or [self.folder]), code=code)
        if (self.repo.path / ".syncd.yaml").exists():
            assert self.repo.diagnostics() == []
        return result

    def read(self, name):
        """Return the definition of this name, wherever its file lies."""
        [file] = self.repo.path.rglob(f"{name}.yaml")
        return read_yaml(file.read_text("utf-8"))[0]

    def snapshot(self):
        """Return the content of each file in the repository and beside it."""
        files = [file for file in self.repo.path.parent.rglob("*") if ".git" not in file.parts]
        return {file: file.read_bytes() for file in files if file.is_file()}


@pytest.fixture
def importer(bare_repo, tmp_path):
    return Importer(bare_repo, tmp_path / "source")
