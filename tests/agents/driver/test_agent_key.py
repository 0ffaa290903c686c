"""The `agent` of a step or a contract."""

import pytest

STEP = {"steps": [{"directive": "build", "agent": "owm"}]}
CONTRACT = {"contracts": [{"id": "a", "agent": "owm"}]}


@pytest.mark.parametrize("path", [STEP, CONTRACT])
def test_unknown_agent_is_an_error(scene, path):
    scene.define({"steps": ["build"]})
    scene.repo.write({"paths/job.yaml": {"description": "A job.", **path}})
    (diagnostic,) = scene.repo.diagnostics()
    assert (diagnostic["code"], diagnostic["hint"]) == ("unknown-reference", "did you mean `own`?")


def test_client_needs_no_entry(scene):
    scene.define({"steps": [{"directive": "build", "agent": "codex"}]})
    assert scene.repo.diagnostics() == []


def test_removing_an_agent_breaks_the_path_that_names_it(scene):
    scene.define({"steps": [{"directive": "build", "agent": "own"}]})
    scene.repo.syncd("list", "paths")
    scene.repo.commit({".syncd.yaml": "format: 1\n"})
    assert scene.repo.refused("start", "job")["code"] == "broken-definition"


def test_review_names_a_changed_agent(scene):
    scene.define({"steps": [{"directive": "build", "agent": "own"}]})
    scene.repo.git("switch", "-q", "-c", "change")
    scene.define({"steps": [{"directive": "build", "agent": "codex"}]})
    assert "step build: agent" in scene.repo.run("review", "main").out
