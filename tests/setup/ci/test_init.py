"""The CI files that `syncd init --ci` writes."""

import json
import subprocess
from importlib import metadata

import pytest
import yaml

from syncd.setup.ci.gitlab_jobs import WORKFLOW as RULES
from syncd.setup.ci.install_source import find_install_source

WORKFLOW = ".github/workflows/syncd.yml"
PIPELINE = f"{RULES}\nstages: [build, verify]\nbuild:\n  script: !reference [.a, b]  # mine\n"


def init(repo, *arguments, code=0):
    ran = repo.run("init", "--no-hooks", "--no-editor", "--ci", *arguments)
    assert ran.code == code, ran
    return ran


def read(repo, file):
    return (repo.path / file).read_text()


@pytest.mark.parametrize("shards", [1, 3])
def test_the_workflow_passes_actionlint(repo, needs, shards):
    init(repo, "github", "--ci-shards", shards)
    done = subprocess.run(
        [needs("actionlint"), WORKFLOW], cwd=repo.path, capture_output=True, text=True
    )
    assert done.stdout == ""
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("forge", "file", "schema"),
    [("github", WORKFLOW, "github-workflows"), ("gitlab", ".gitlab-ci.yml", "gitlab-ci")],
)
def test_the_files_fit_the_forges_schemas(repo, needs, forge, file, schema):
    init(repo, forge, "--ci-shards", 2)
    command = [needs("check-jsonschema"), "--builtin-schema", f"vendor.{schema}", file]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def workflow(repo):
    """The sharded GitHub workflow of a repository whose model needs the key MY_KEY."""
    model = {"api": "openai", "model": "m", "api_key_env": "MY_KEY"}
    repo.write({".syncd.yaml": {"format": 1, "models": {"m": model}}})
    init(repo, "github", "--ci-shards", 2)
    return yaml.safe_load(read(repo, WORKFLOW))


def list_steps(workflow):
    return [step for job in workflow["jobs"].values() for step in job["steps"]]


def test_the_workflow_runs_on_pull_requests_alone(workflow):
    assert workflow[True] == "pull_request"  # PyYAML reads the key `on` as true.


def test_no_expression_reaches_a_shell_line(workflow):
    assert [step for step in list_steps(workflow) if "${{" in step.get("run", "")] == []


def test_only_evals_get_the_keys(workflow):
    names = {step["name"] for step in list_steps(workflow) if "MY_KEY" in step.get("env", {})}
    assert names == {"Run the stale cases"}


@pytest.mark.parametrize(("forge", "file"), [("github", WORKFLOW), ("gitlab", ".gitlab-ci.yml")])
def test_a_job_that_is_there_is_kept(repo, forge, file):
    init(repo, forge)
    repo.commit({file: read(repo, file) + "# Mine\n"})
    assert f"{file} differs" in init(repo, forge, "--ci-shards", 2).err
    assert repo.git("status", "--porcelain") == ""


def test_an_existing_pipeline_gets_one_include(repo):
    repo.write({".gitlab-ci.yml": PIPELINE})
    expected = PIPELINE + "\ninclude:\n  - local: .gitlab/syncd.yml\n"
    for _ in range(2):
        init(repo, "gitlab")
        assert read(repo, ".gitlab-ci.yml") == expected


def test_the_jobs_join_a_stage_of_an_existing_pipeline(repo):
    repo.write({".gitlab-ci.yml": PIPELINE})
    init(repo, "gitlab")
    assert yaml.safe_load(read(repo, ".gitlab/syncd.yml"))[".syncd"]["stage"] == "verify"


@pytest.mark.parametrize(
    "mine", ["include: other.yml\n", "{a: {script: x}}\n", "spec: {}\n---\na: {}\n", "a: [\n"]
)
def test_an_include_that_cannot_be_added_is_printed(repo, mine):
    repo.write({".gitlab-ci.yml": mine})
    assert "- local: .gitlab/syncd.yml" in init(repo, "gitlab", code=1).err
    assert read(repo, ".gitlab-ci.yml") == mine


@pytest.mark.parametrize(
    "arguments", [("--ci", "githb"), ("--ci-shards", 2), ("--ci", "github", "--ci-shards", 0)]
)
def test_wrong_usage_writes_nothing(bare_repo, arguments):
    assert bare_repo.run("init", *arguments).code == 2
    assert bare_repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("url", "is_git", "expected"),
    [
        ("https://me:secret@x.test/a/syncd", True, "git+https://x.test/a/syncd@abc"),
        ("ssh://git@x.test/a/syncd", True, "git+ssh://git@x.test/a/syncd@abc"),
        ("https://x.test/syncd.whl", False, "https://x.test/syncd.whl"),
        ("https://x.test/syncd.whl?token=secret", False, ""),
        ("https://x.test/'$(x)", False, ""),
        ("file:///home/me/syncd", True, ""),
    ],
)
def test_the_install_source_is_where_this_syncd_came_from(
    tmp_path, monkeypatch, url, is_git, expected
):
    origin = {"url": url}
    if is_git:
        origin["vcs_info"] = {"vcs": "git", "commit_id": "abc"}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    assert find_install_source() == expected
