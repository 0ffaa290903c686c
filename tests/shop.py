"""A small project whose code only a walk may change, for the tests of scopes and of cover."""

import re
import subprocess

import pytest

from tests.repos import Repo

CONFIG = """
format: 1
require:
  - files: ["src/**"]
    paths: [fix]
    follow_up: {path: tweak, max_lines: 6}
"""
FIX = """
steps:
  - directive: red
    max_retries: 1
    acceptance_criteria:
      - id: fails
        description: It fails.
        check: {command: [sh, run.sh, "${test}"], exit_code: 1}
  - directive: green
    max_retries: 1
    acceptance_criteria:
      - {id: passes, description: It passes., check: {command: [sh, run.sh, "${test}"]}}
"""
CODE = "".join(f"def {name}():\n    return '{name}'\n\n" for name in "abcdefgh")
FIXED = CODE.replace("'b'", "'fixed'")
TEST = "grep -q fixed src/cart.py\n"
FILES = {
    ".syncd.yaml": CONFIG,
    "directives/red.yaml": "{description: Test., edits: [tests/], reports_state: {test: string}}",
    "directives/green.yaml": "{description: Mend., edits: [src/]}",
    "directives/edit.yaml": "description: Edit.",
    "paths/fix.yaml": FIX,
    "paths/tweak.yaml": "steps: [edit]",
    "paths/other.yaml": "steps: [edit]",
    "run.sh": 'sh "$1"\n',
    "src/cart.py": CODE,
    "tests/old.sh": "true\n",
    "README.md": "A shop.\n",
}


class Shop(Repo):
    def read(self, file):
        return (self.path / file).read_text()

    def replace(self, old, new, file="src/cart.py"):
        assert old in self.read(file)
        self.write({file: self.read(file).replace(old, new)})

    def red(self, test="tests/cart.sh", word="fixed"):
        self.write({test: TEST.replace("fixed", word)})
        return self.syncd("done", "red", "--set", f"test={test}")

    def reach_green(self):
        self.syncd("start", "fix")
        self.red()

    def green(self):
        self.replace("'b'", "'fixed'")
        assert self.syncd("done", "green")["status"] == "completed"

    def fix(self, old="'b'", word="fixed", test="tests/cart.sh"):
        """Walk `fix` honestly, and commit nothing."""
        self.syncd("start", "fix")
        self.red(test, word)
        self.replace(old, f"'{word}'")
        assert self.syncd("done", "green")["status"] == "completed"

    def tweak(self, change, path="tweak"):
        self.syncd("start", path)
        change()
        assert self.syncd("done", "edit")["status"] == "completed"

    def change_main(self, change):
        """Commit to main from another worktree, as a colleague's merge would."""
        folder = self.path.parent / "main"
        if not folder.exists():
            self.git("worktree", "add", "-q", folder, "main")
        main = Shop(folder)
        change(main)
        main.commit()

    def follow_hint(self, error):
        subprocess.run(re.search("`(.*)`", error["hint"])[1], shell=True, cwd=self.path, check=True)

    def review(self, *arguments):
        return self.syncd("review", "--fail-on", "none", *(arguments or ["main"]))

    def unwalked(self, *arguments):
        return {entry["file"]: entry["why"] for entry in self.review(*arguments)["unwalked"]}

    def clone_for_ci(self):
        """Clone the commits and the records, and none of the objects that a rebase left behind."""
        clone = Shop(self.clone("ci").path)
        clone.git("fetch", "-q", "origin", "refs/syncd/records:refs/syncd/records")
        return clone


@pytest.fixture
def shop(bare_repo, monkeypatch):
    """The project, on a new branch."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    shop = Shop(bare_repo.path)
    shop.commit(FILES)
    shop.git("switch", "-qc", "work")
    return shop
