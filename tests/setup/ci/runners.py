"""Runs the shell steps of the CI files that `syncd init` wrote.

Each job gets a clone of depth 1, and the variables that its forge's runner would set.
"""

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


class Step(NamedTuple):
    script: str
    variables: dict
    runs_after_failure: bool = False


class Shard(NamedTuple):
    index: int
    total: int


UNSHARDED = Shard(1, 1)


class Runner:
    """Runs the jobs of a request from `branch`, of `fork` if that is set, into `target`."""

    def __init__(self, server, target, branch):
        self.server = server
        self.target = target
        self.branch = branch
        self.fork = None
        self.install_source = SOURCE
        self.job_branch = None  # The branch that has the job's file, if the request's lacks it.

    def run(self, job, shard=UNSHARDED):
        folder = Path(tempfile.mkdtemp(dir=self.target.path.parent))
        # The syncd under test is on PATH already.
        script(folder / "bin/pip", 'echo "pip $*"')
        path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        clone = self.clone(folder / "clone")
        summary = clone.path / "syncd-review.md"
        log = ""
        is_ok = True
        for step in self.list_steps(clone, job, shard, summary):
            if is_ok or (step.runs_after_failure and "Received" in log):
                finished = subprocess.run(
                    ["bash", "-eo", "pipefail", "-c", step.script],
                    cwd=clone.path,
                    env=os.environ | step.variables | {"PATH": path},
                    capture_output=True,
                    text=True,
                )
                log += finished.stdout + finished.stderr
                is_ok = is_ok and finished.returncode == 0
        return Finished(is_ok, log, summary.read_text() if summary.exists() else "", clone)

    def read_job(self, clone, file):
        if self.job_branch:
            return yaml.safe_load(self.target.git("show", f"{self.job_branch}:{file}"))
        return yaml.safe_load((clone.path / file).read_text())

    def clone(self, folder):
        clone = Repo.create(folder)
        source = self.fork or self.target
        clone.git("remote", "add", "origin", self.origin.path.as_uri())
        clone.git("fetch", "-q", "--depth=1", source.path.as_uri(), f"refs/heads/{self.branch}")
        clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        return clone


class GitHubRunner(Runner):
    @property
    def origin(self):
        return self.target

    def list_steps(self, clone, job, shard, summary):
        workflow = self.read_job(clone, ".github/workflows/syncd.yml")
        expressions = {
            "pull_request.base.ref": "main",
            "pull_request.head.ref": self.branch,
            "clone_url": self.fork.path.as_uri() if self.fork else "",
            "vars.SYNCD_INSTALL": self.install_source,
            "github.token": TOKEN,
            "matrix.shard": str(shard.index),
            "strategy.job-total": str(shard.total),
        }
        runner_variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_API_URL": f"{self.server.url}/api/v3",
            "GITHUB_REPOSITORY": self.server.repository,
            "GITHUB_REF": "refs/pull/1/merge",
            "GITHUB_STEP_SUMMARY": str(summary),
        }

        def evaluate(match):
            return next((value for words, value in expressions.items() if words in match[0]), "")

        for step in workflow["jobs"][job]["steps"]:
            stated = workflow["env"] | workflow["jobs"][job].get("env", {}) | step.get("env", {})
            variables = {
                name: re.sub(r"\$\{\{.*?\}\}", evaluate, text) for name, text in stated.items()
            }
            if "run" in step:
                runs_after_failure = "!cancelled()" in step.get("if", "")
                yield Step(step["run"], runner_variables | variables, runs_after_failure)


class GitLabRunner(Runner):
    @property
    def origin(self):
        return self.fork or self.target

    def list_steps(self, clone, job, shard, summary):
        pipeline = self.read_job(clone, ".gitlab-ci.yml")
        runner_variables = {
            "GITLAB_CI": "true",
            "CI_SERVER_URL": self.server.url,
            "CI_API_V4_URL": f"{self.server.url}/api/v4",
            "CI_PROJECT_DIR": str(clone.path),
            "CI_NODE_INDEX": str(shard.index),
            "CI_NODE_TOTAL": str(shard.total),
            "SYNCD_INSTALL": self.install_source,
            "SYNCD_FORGE_TOKEN": "" if self.fork else TOKEN,
        }
        request = {
            "IID": "1",
            "PROJECT_ID": "1",
            "PROJECT_PATH": self.server.repository,
            "PROJECT_URL": self.target.path.as_uri().removesuffix(".git"),
            "SOURCE_PROJECT_ID": "2" if self.fork else "1",
            "SOURCE_PROJECT_URL": self.origin.path.as_uri().removesuffix(".git"),
            "SOURCE_BRANCH_NAME": self.branch,
            "TARGET_BRANCH_NAME": "main",
        }
        runner_variables |= {f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()}
        lines = pipeline[".syncd"]["before_script"] + pipeline[f"syncd-{job}"]["script"]
        yield Step("\n".join(lines), runner_variables)
