"""Upgrading a job that `init` wrote. The jobs in released/ must never be edited."""

from pathlib import Path

import pytest
import yaml

from syncd.setup.ci import write

FILES = {"github": ".github/workflows/syncd.yml", "gitlab": ".gitlab-ci.yml"}
RELEASED = ["github", "github-sharded", "gitlab", "gitlab-sharded"]


def read_released(name):
    return (Path(__file__).parent.parent / f"released/{name}.yml").read_text()


def init_over(repo, forge, job, *options):
    """Run `init` where this job is, and return what the job becomes."""
    repo.write({FILES[forge]: job.encode()})
    repo.syncd("init", "--no-hooks", "--no-editor", "--ci", forge, *options)
    return (repo.path / FILES[forge]).read_bytes().decode()


@pytest.mark.parametrize("name", RELEASED)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_released_job_is_upgraded(repo, name, newline):
    job = read_released(name).replace("\n", newline)
    assert "--confirm" in init_over(repo, name.partition("-")[0], job)


@pytest.mark.parametrize("forge", FILES)
def test_an_edited_job_is_kept(repo, forge):
    job = read_released(forge).replace("3.12", "3.13")
    assert init_over(repo, forge, job) == job


def test_an_upgrade_keeps_githubs_settings(repo):
    job = read_released("github-sharded").replace("OPENAI_API_KEY", "MY_KEY")
    job = job.replace("vars.SYNCD_INSTALL || ''", "vars.SYNCD_INSTALL || './vendor/syncd'")
    shards = yaml.safe_load(init_over(repo, "github", job))["jobs"]["eval"]
    assert shards["strategy"]["matrix"]["shard"] == [1, 2, 3]
    assert "./vendor/syncd" in shards["steps"][2]["env"]["SYNCD_INSTALL"]
    assert "MY_KEY" in shards["steps"][-1]["env"]


def test_an_upgrade_keeps_gitlabs_settings(repo):
    job = read_released("gitlab-sharded").replace('stage: "test"', 'stage: "deploy"')
    pipeline = yaml.safe_load(init_over(repo, "gitlab", job))
    assert pipeline[".syncd"]["stage"] == "deploy"
    assert pipeline["syncd-eval"]["parallel"] == 3


def test_an_upgrade_moves_the_install_to_this_commit(repo, monkeypatch):
    monkeypatch.setattr(write, "find_install_source", lambda: "git+https://x.test/syncd@new")
    job = read_released("gitlab").replace('INSTALL: ""', 'INSTALL: "git+https://x.test/syncd@old"')
    pipeline = yaml.safe_load(init_over(repo, "gitlab", job))
    assert pipeline[".syncd"]["variables"]["SYNCD_INSTALL"] == "git+https://x.test/syncd@new"


def test_a_sealed_job_takes_new_shards(repo):
    sealed = init_over(repo, "gitlab", read_released("gitlab"))
    assert "parallel: 5" in init_over(repo, "gitlab", sealed, "--ci-shards", 5)


@pytest.mark.parametrize("name", RELEASED)
def test_a_second_upgrade_changes_nothing(repo, name):
    forge = name.partition("-")[0]
    upgraded = init_over(repo, forge, read_released(name))
    assert init_over(repo, forge, upgraded) == upgraded
