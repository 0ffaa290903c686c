"""The commands that are killed, each with a repository in which it always has work to do."""

import json
import shutil

from tests.faults.soak.checks import (
    assert_files_are_whole,
    assert_nothing_lost,
    make_mark,
    read_committable,
    read_marks,
)
from tests.faults.soundness import LIBRARY, SUITE
from tests.repos import Repo

CONFIG = {".syncd.yaml": "format: 1\n"}
BRANCH = "refs/heads/syncd-records"
VERSIONS = 3


def create_remote(repo):
    remote = Repo.create(repo.path.parent / "remote.git", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "-u", "origin", "main")
    return remote


class Victim:
    """One command. `prepare` returns its arguments, and `accept` takes its reply."""

    def __init__(self, folder):
        self.repo = Repo.create(folder / "repo")
        self.acknowledged = []
        self.versions = []  # Each state of the work tree that a command which ends may leave.
        self.set_up()
        self.versions.append(read_committable(self.repo))

    def check_after_kill(self):
        assert_files_are_whole(self.repo, self.versions)

    def check_at_end(self):
        if self.acknowledged:
            assert_nothing_lost(self.repo, self.acknowledged)


class Done(Victim):
    """Finishes the next of many steps, each of which has a gate."""

    def set_up(self):
        gate = [{"id": "there", "description": "It is there.", "check": {"file_exists": "made"}}]
        steps = [{"id": f"s{number}", "directive": "a"} for number in range(20)]
        files = {
            "directives/a.yaml": {"description": "A", "acceptance_criteria": gate},
            "paths/p.yaml": {"steps": steps},
            "made": "Made\n",
        }
        self.repo.commit(CONFIG | files)

    def prepare(self, number):
        position = self.repo.syncd("next")
        if position["status"] != "active":
            position = self.repo.syncd("start", "p")
        self._mark = make_mark(0, number)
        return "done", position["step"], "--note", self._mark

    def accept(self, reply):
        self.acknowledged.append(self._mark)


class Eval(Victim):
    """Runs a suite on new instructions, or finishes the iteration that was cut short."""

    def set_up(self):
        self.repo.commit(CONFIG | LIBRARY | SUITE)
        self._runs = set()
        self._mark = None

    def prepare(self, number):
        if self._mark is None or number % 2:
            self._mark = make_mark(0, number)
            directive = {"description": "A", "instructions": self._mark}
            self.repo.write({"directives/a.yaml": directive})
            self.versions = [read_committable(self.repo)]
        return "eval", "s"

    def accept(self, reply):
        [suite] = reply["suites"]
        assert [run["status"] for run in suite["runs"]] == ["passed", "passed"], suite
        self._runs.update(run["run_id"] for run in suite["runs"])
        self.acknowledged.append(self._mark)
        self._mark = None

    def check_at_end(self):
        super().check_at_end()
        shutil.rmtree(self.repo.path / ".git/syncd/index")
        query = "select count(*) from runs where run_id in (select value from json_each(?))"
        assert self.repo.column(query, json.dumps(sorted(self._runs))) == [len(self._runs)]


class Sync(Victim):
    """Sends a record, and at times merges another clone's first."""

    def set_up(self):
        self.repo.commit(CONFIG | LIBRARY)
        self._remote = create_remote(self.repo)
        # A real remote's processes are not in the group that is killed.
        self.repo.git("config", "remote.origin.receivepack", "setsid git-receive-pack")
        self._other = self._remote.clone("other")

    def prepare(self, number):
        self._record(self.repo, make_mark(0, number), "mine")
        if number % 3 == 0:
            self._record(self._other, make_mark(1, number), "theirs")
            self._other.syncd("sync")
        return ("sync",)

    def accept(self, reply):
        unsent = set(self.acknowledged) - read_marks(self._remote, BRANCH)
        assert not unsent, f"lost records: {sorted(unsent)}"

    def check_at_end(self):
        super().check_at_end()
        assert_nothing_lost(self._remote, self.acknowledged, BRANCH)

    def _record(self, repo, mark, project):
        repo.syncd("state", "set", f"mark={mark}", "--project", project)
        self.acknowledged.append(mark)


class Run(Victim):
    """Has a shell script take a walk. The script lists each `done` that it saw succeed."""

    def set_up(self):
        self._seen = self.repo.path.parent / "seen"
        self._seen.touch()
        script = f'mark=mark-0-$$; syncd done a --note $mark && echo $mark >> "{self._seen}"'
        config = {"format": 1, "agents": {"own": {"command": ["sh", "-c", script]}}}
        self.repo.commit(LIBRARY | {".syncd.yaml": config, "paths/p.yaml": "steps: [a]\n"})

    def prepare(self, number):
        is_under_way = self.repo.syncd("next")["status"] == "active"
        task = [] if is_under_way else ["--task", f"Do part {number}."]
        return "run", "p", "--agent", "own", *task

    def accept(self, reply):
        assert reply["status"] == "completed", reply
        seen = self._seen.read_text().split()
        assert seen, "no agent has reported"
        self.acknowledged = seen


class WritesFiles(Victim):
    """Takes the work tree from one version to another. Each was first made undisturbed."""

    def make_versions(self):
        for version in range(VERSIONS):
            self.repo.syncd(*self.ask_for(version))
            self.versions.append(read_committable(self.repo))
        self._turn = 0

    def prepare(self, number):
        self._turn += 1
        return self.ask_for(self._turn % VERSIONS)

    def accept(self, reply):
        found = read_committable(self.repo)
        wanted = self.versions[self._turn % VERSIONS]
        differing = [name for name in found | wanted if found.get(name) != wanted.get(name)]
        assert not differing, f"unfinished files: {differing}"


def make_skill(version):
    """Return a skill's files. From one version to the next, some change, come and go."""
    return {
        "skills/tidy/SKILL.md": f"---\nname: tidy\ndescription: Tidy.\n---\nVersion {version}\n",
        "skills/tidy/long.md": f"Version {version}\n" * 2000,
        f"skills/tidy/only-{version}.md": "Only here\n",
    }


class Export(WritesFiles):
    def set_up(self):
        config = {"format": 1, "export": ["claude", "codex"]}
        self.repo.commit({".syncd.yaml": config, "directives/tidy.yaml": "skill: skills/tidy\n"})
        self.repo.commit({"AGENTS.md": "What a person wrote.\n"})
        self.make_versions()

    def ask_for(self, version):
        shutil.rmtree(self.repo.path / "skills", ignore_errors=True)
        rule = {"description": "A rule.", "instructions": f"Rule {version}", "always_applies": True}
        self.repo.write(make_skill(version) | {"directives/rule.yaml": rule})
        return ("export",)


class LibraryUpdate(WritesFiles):
    def set_up(self):
        team = Repo.create(self.repo.path.parent / "team")
        for version in range(VERSIONS):
            shutil.rmtree(team.path / "skills", ignore_errors=True)
            team.commit(make_skill(version))
            team.git("tag", f"v{version}")
        self.repo.commit(CONFIG)
        self.repo.syncd("library", "add", team.path, "--as", "team", "--rev", "v2")
        self.repo.commit()
        self.make_versions()

    def ask_for(self, version):
        return "library", "update", "team", "--rev", f"v{version}"


VICTIMS = {
    "done": Done,
    "eval": Eval,
    "sync": Sync,
    "run": Run,
    "export": Export,
    "library update": LibraryUpdate,
}
