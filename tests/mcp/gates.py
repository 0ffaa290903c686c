"""Paths with one gated step, `fix`, whose work is right if code.txt says "good"."""

from tests.chains.building import criterion
from tests.repos import eventually

# It counts its runs, and waits while there is a file `hold`. Both lie outside the work tree.
_HELD_CHECK = """
echo run >> ../runs
while test -e ../hold; do sleep 0.02; done
grep -q good code.txt
"""


def define_gate(repo, code="good", check=None):
    check = check or {"command": ["grep", "-q", "good", "code.txt"]}
    step = {"directive": "fix", "acceptance_criteria": [criterion("tests", check)]}
    files = {"directives/fix.yaml": "description: Fix it.\n", "paths/p.yaml": {"steps": [step]}}
    repo.commit(files | {"code.txt": code})
    repo.syncd("trust", "--yes")


class HeldGate:
    """A gate that runs until the test lets it go."""

    CHECK = {"command": ["sh", "check.sh"]}  # noqa: RUF012

    def __init__(self, repo, code):
        self._repo = repo
        self._hold = repo.path.parent / "hold"
        self._runs = repo.path.parent / "runs"
        self._runs.touch()
        self._hold.touch()
        repo.write({"check.sh": _HELD_CHECK})
        define_gate(repo, code, self.CHECK)

    @property
    def runs(self):
        return len(self._runs.read_text().split())

    def await_run(self):
        eventually(lambda: self.runs)

    def release(self):
        self._hold.unlink(missing_ok=True)

    def run_to_its_end(self):
        self.release()
        eventually(lambda: self._repo.column("select id from records where type = 'evaluation'"))
