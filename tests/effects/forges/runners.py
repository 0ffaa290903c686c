"""Runs the shell steps of the CI files that `syncd init` wrote, in a depth-1 clone, as each forge's runner would."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.effects.forges.servers import TOKEN
from tests.repos import Repo, script

SOURCE = "git+https://example.invalid/syncd@abc"


class Finished(NamedTuple):
    is_ok: bool
    log: str
    summary: str
    clone: Repo


class Runner:
    def __init__(self, server, target, branch, fork=None):
        self.server, self.target, self.branch, self.fork = server, target, branch, fork
        self.source = SOURCE

    def run(self, job, shard=(1, 1)):
        folder = Path(tempfile.mkdtemp(dir=self.target.path.parent))
        # The syncd under test is on PATH already.
        script(folder / "bin/pip", 'echo "pip $*"')
        clone = Repo.create(folder / "clone")
        clone.git("remote", "add", "origin", self.cloned().path.as_uri())
        clone.git(
            "fetch",
            "-q",
            "--depth=1",
            (self.fork or self.target).path.as_uri(),
            f"refs/heads/{self.branch}",
        )
        clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        summary, log, is_ok = clone.path / "syncd-review.md", "", True
        for text, variables, runs_after_failure in self.steps(clone, job, shard, summary):
            if is_ok or (runs_after_failure and "Received" in log):
                environment = (
                    os.environ
                    | variables
                    | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
                )
                command = ["bash", "-eo", "pipefail", "-c", text]
                done = subprocess.run(
                    command, cwd=clone.path, env=environment, capture_output=True, text=True
                )
                log, is_ok = log + done.stdout + done.stderr, is_ok and not done.returncode
        return Finished(is_ok, log, summary.read_text() if summary.exists() else "", clone)


class GitHubRunner(Runner):
    def cloned(self):
        return self.target

    def steps(self, clone, job, shard, summary):
        workflow = yaml.safe_load((clone.path / ".github/workflows/syncd.yml").read_text())
        known = {
            "pull_request.base.ref": "main",
            "pull_request.head.ref": self.branch,
            "clone_url": self.fork.path.as_uri() if self.fork else "",
            "vars.SYNCD_INSTALL": self.source,
            "github.token": TOKEN,
            "matrix.shard": str(shard[0]),
            "strategy.job-total": str(shard[1]),
        }
        given = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_API_URL": f"{self.server.url}/api/v3",
            "GITHUB_REPOSITORY": self.server.repository,
            "GITHUB_REF": "refs/pull/1/merge",
            "GITHUB_STEP_SUMMARY": str(summary),
        }

        def value(expression):
            return next((found for words, found in known.items() if words in expression[0]), "")

        for step in workflow["jobs"][job]["steps"]:
            stated = workflow["env"] | workflow["jobs"][job].get("env", {}) | step.get("env", {})
            variables = {
                name: re.sub(r"\$\{\{.*?\}\}", value, text) for name, text in stated.items()
            }
            if "run" in step:
                yield step["run"], given | variables, "!cancelled()" in step.get("if", "")


class GitLabRunner(Runner):
    def cloned(self):
        return self.fork or self.target

    def steps(self, clone, job, shard, summary):
        pipeline = yaml.safe_load((clone.path / ".gitlab-ci.yml").read_text())
        given = {
            "GITLAB_CI": "true",
            "CI_SERVER_URL": self.server.url,
            "CI_API_V4_URL": f"{self.server.url}/api/v4",
            "CI_PROJECT_DIR": str(clone.path),
            "CI_NODE_INDEX": str(shard[0]),
            "CI_NODE_TOTAL": str(shard[1]),
            "SYNCD_INSTALL": self.source,
            "SYNCD_FORGE_TOKEN": "" if self.fork else TOKEN,
        }
        request = {
            "IID": "1",
            "PROJECT_ID": "1",
            "PROJECT_PATH": self.server.repository,
            "PROJECT_URL": self.target.path.as_uri().removesuffix(".git"),
            "SOURCE_PROJECT_ID": "2" if self.fork else "1",
            "SOURCE_PROJECT_URL": self.cloned().path.as_uri().removesuffix(".git"),
            "SOURCE_BRANCH_NAME": self.branch,
            "TARGET_BRANCH_NAME": "main",
        }
        given |= {f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()}
        yield (
            "\n".join(pipeline[".syncd"]["before_script"] + pipeline[f"syncd-{job}"]["script"]),
            given,
            False,
        )
