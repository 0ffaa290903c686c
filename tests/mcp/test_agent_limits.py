import pytest

RELEASE = {
    "description": "Release",
    "steps": ["build", {"directive": "ship", "waits_for": "approved and not frozen"}],
}
UNGUARDED = {"description": "Release", "steps": ["build", "ship"]}


def directive(**contract):
    return {"description": "Do it", **contract}


@pytest.fixture(autouse=True)
def release(repo):
    repo.commit(
        {
            "directives/build.yaml": directive(
                produces_state={"built": True},
                reports_state={"size": {"type": "count", "default": 0}},
            ),
            "directives/ship.yaml": directive(),
            "paths/release.yaml": RELEASE,
            "paths/other.yaml": {"description": "Other", "steps": ["ship"]},
        }
    )


@pytest.fixture
def refusal(repo, agent):
    """The code of a refusal that recorded nothing."""

    def refused(tool, /, **arguments):
        before = repo.git("for-each-ref", "refs/syncd")
        error = agent.refused(tool, **arguments)
        assert repo.git("for-each-ref", "refs/syncd") == before
        assert "`next`" in error["hint"]
        return error["code"]

    return refused


def wait(agent):
    agent.call("start", path="release")
    assert agent.call("done", step="build")["status"] == "waiting"


def test_an_agent_cannot_end_a_wait(agent, refusal):
    wait(agent)
    assert refusal("done", step="ship") == "walk-waiting"
    assert refusal("set_state", set={"harmless": 1, "approved": True}) == "awaited-key"
    assert refusal("start", refresh=True, set={"approved": True}) == "awaited-key"
    assert refusal("start", path="release", reason="again", set={"approved": True}) == "awaited-key"


def test_an_agent_cannot_unset_a_key_that_holds_a_wait(repo, agent, refusal):
    wait(agent)
    repo.syncd("state", "set", "approved=true", "frozen=true")
    assert refusal("set_state", unset=["frozen"]) == "awaited-key"
    assert agent.call("set_state", set={"harmless": 1})["status"] == "waiting"


def test_a_person_can_end_a_wait(repo, agent):
    wait(agent)
    repo.syncd("state", "set", "approved=true", "frozen=true")
    repo.syncd("state", "unset", "frozen")
    assert agent.call("done", step="ship")["status"] == "completed"


def test_an_awaited_key_cannot_be_set_ahead_of_time_or_from_elsewhere(agent, refusal):
    assert refusal("set_state", set={"approved": True}) == "awaited-key"
    for arguments in (
        {"path": "release"},
        {"path": "other"},
        {},
        {"path": "release", "project": "second"},
    ):
        assert refusal("start", set={"approved": True}, **arguments) == "awaited-key"
    agent.call("start", path="other")
    assert refusal("set_state", set={"approved": True}) == "awaited-key"


def test_a_wait_that_head_has_lost_still_holds_the_walk_that_is_pinned_to_it(repo, agent, refusal):
    wait(agent)
    repo.commit({"paths/release.yaml": UNGUARDED})
    assert refusal("set_state", set={"approved": True}) == "awaited-key"
    assert refusal("start", refresh=True) == "ends-wait"
    assert repo.syncd("start", "--refresh")["status"] == "active"


def test_a_refresh_that_keeps_the_wait_is_allowed(repo, agent):
    wait(agent)
    repo.commit({"directives/ship.yaml": directive(instructions="Carefully")})
    reply = agent.call("start", refresh=True)
    assert (reply["status"], reply["outdated"]) == ("waiting", False)


@pytest.mark.parametrize(
    "breakage",
    [
        {"directives/build.yaml": "descripton: Build\n"},
        {"paths/release.yaml": RELEASE | {"steps": [*RELEASE["steps"], 3, {"waits_for": "a =="}]}},
    ],
)
def test_a_broken_path_still_guards_its_keys(repo, refusal, breakage):
    repo.commit(breakage | {"paths/unreadable.yaml": "steps: [\n"})
    assert refusal("set_state", set={"approved": True}) == "awaited-key"


def test_keys_of_the_walks_steps_change_only_through_done(agent, refusal):
    agent.call("start", path="release", set={"size": 1})
    assert refusal("set_state", set={"built": True}) == "produced-key"
    assert refusal("set_state", set={"size": 2}) == "produced-key"
    assert refusal("set_state", unset=["size"]) == "produced-key"
    assert refusal("start", refresh=True, set={"built": True}) == "produced-key"
    assert agent.call("done", step="build", set={"size": 2})["state"] == {"built": True, "size": 2}


@pytest.mark.parametrize("path", ["release", "other"])
def test_a_report_cannot_carry_an_awaited_key_even_by_default(repo, agent, refusal, path):
    reporting = directive(reports_state={"approved": {"type": "boolean", "default": True}})
    repo.commit({"directives/build.yaml": reporting, "directives/ship.yaml": reporting})
    step = agent.call("start", path=path)["step"]
    assert refusal("done", step=step, set={"approved": True}) == "awaited-key"
    assert refusal("done", step=step) == "awaited-key"
    assert repo.syncd("done", step)["previous"]["outcome"] == "success"


@pytest.mark.parametrize(
    "contract",
    [{"produces_state": {"project.approved": True}}, {"invalidates_state": ["project.frozen"]}],
)
def test_another_path_cannot_leave_an_approval_behind(repo, agent, refusal, contract):
    steps = [{"directive": "build", "waits_for": "project.approved and not project.frozen"}]
    repo.commit(
        {
            "paths/release.yaml": RELEASE | {"steps": steps},
            "directives/ship.yaml": directive(**contract),
        }
    )
    repo.syncd("state", "set", "project.frozen=true")
    agent.call("start", path="other")
    assert refusal("done", step="ship") == "awaited-key"


def test_a_step_may_withdraw_an_approval_as_it_meets_its_own_paths_wait(repo, agent):
    steps = ["build", {"directive": "ship", "waits_for": "built and approved"}]
    building = directive(produces_state={"built": True, "approved": False})
    repo.commit(
        {"paths/release.yaml": RELEASE | {"steps": steps}, "directives/build.yaml": building}
    )
    repo.syncd("start", "release", "--set", "approved=true")
    assert agent.call("done", step="build")["state"] == {"approved": False, "built": True}


@pytest.mark.parametrize("detour", [[], ["other"]])
def test_an_approval_is_not_carried_from_a_walk_that_the_agent_leaves(repo, agent, detour):
    wait(agent)
    repo.syncd("state", "set", "approved=true", "frozen=true", "version=1")
    for path in (*detour, "release"):
        reply = agent.call("start", path=path, reason="a new version")
    assert reply["state"] == {"built": True, "frozen": True, "size": 0, "version": 1}
    assert "waits for approved afresh" in reply["warnings"][0]


def test_an_approval_that_a_person_gave_in_advance_counts(repo, agent):
    repo.syncd("state", "set", "approved=true")
    agent.call("start", path="release")
    assert agent.call("done", step="build")["status"] == "active"


def test_agent_waits_inside_a_call(repo, agent, refusal):
    repo.commit({"paths/outer.yaml": {"steps": [{"path": "release"}]}})
    agent.call("start", path="outer")
    assert agent.call("done", step="release.build")["status"] == "waiting"
    assert refusal("set_state", set={"approved": True}) == "awaited-key"
