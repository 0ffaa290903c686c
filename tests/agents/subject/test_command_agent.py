"""An agent as the subject, played by a command or by a stand-in for a client."""

import json
import os

import pytest

from tests.evals.suites import case, evaluate, python, stale, statuses, suite
from tests.repos import script

SKILL = "---\nname: tidy\ndescription: Tidy the notes.\n---\nSort the lines.\n"
LIBRARY = {
    "directives/d.yaml": {"skill": "skills/tidy"},
    "skills/tidy/SKILL.md": SKILL,
    "skills/tidy/sort.sh": "sort\n",
    "directives/rival.yaml": {"skill": "skills/rival"},
    "skills/rival/SKILL.md": SKILL.replace("tidy", "rival"),
    "directives/plain.yaml": {"description": "Plain", "instructions": "Be brief."},
    "paths/p.yaml": {"steps": ["plain"]},
    "notes.txt": "b\na\n",
}
LIST_FILES = ["git", "ls-files"]
WALK = ["sh", "-c", "syncd start p && syncd done plain"]


@pytest.fixture
def repo(repo, monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit(LIBRARY)
    return repo


def define(repo, command, *cases, **more):
    config = {"format": 1, "agents": {"own": {"command": command}}}
    repo.write({".syncd.yaml": config} | suite(*cases, subject={"agent": "own"}, **more))


def read_transcripts(repo):
    files = repo.git("ls-tree", "-r", "--name-only", "refs/syncd/transcripts").split()
    texts = [repo.git("show", f"refs/syncd/transcripts:{file}") for file in files]
    return [json.loads(text) for text in texts if '"output"' in text]


def read_output(repo, *, baseline=False):
    [found] = [kept for kept in read_transcripts(repo) if kept["baseline"] == baseline]
    return found["output"]


def test_skill_is_committed_in_the_scratch_repository(repo):
    define(repo, LIST_FILES, case("a", files=["notes.txt"]))
    evaluate(repo)
    names = {".agents/skills/tidy/SKILL.md", ".agents/skills/tidy/sort.sh", "notes.txt"}
    assert set(read_output(repo).split()) - {".agents/skills/tidy/.syncd-export"} == names


def test_baseline_has_only_the_files_of_its_case(repo):
    define(repo, LIST_FILES, case("a", files=["notes.txt"]), baseline=True)
    evaluate(repo)
    assert read_output(repo, baseline=True) == "notes.txt"


def test_plain_directive_joins_the_instructions_that_the_case_has(repo):
    repo.write({"AGENTS.md": "Use tabs.\n"})
    both = case("a", {"contains": "Use tabs."}, {"contains": "Be brief."}, files=["AGENTS.md"])
    define(repo, ["cat", "AGENTS.md"], both, directives=["plain"])
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_rule_for_some_files_can_be_read_where_the_agent_is_sent(repo):
    rule = {"description": "Style", "instructions": "Use tabs.", "applies_to": ["*.py"]}
    repo.write({"directives/d.yaml": rule})
    command = ["sh", "-c", "grep -q directives/d.yaml AGENTS.md && cat directives/d.yaml"]
    define(repo, command, case("a", {"contains": "Use tabs."}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_link_in_the_users_repository_does_not_move_the_skill(repo):
    (repo.path / ".agents").mkdir()
    (repo.path / ".agents/skills").symlink_to("../skills")
    define(repo, LIST_FILES, case("a", {"contains": ".agents/skills/tidy/SKILL.md"}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_only_the_agents_own_changes_are_recorded(repo):
    work = "echo new > new.txt; rm notes.txt; touch same.txt; git add -A; git commit -qm Work"
    repo.write({"same.txt": "same\n"})
    define(repo, ["sh", "-c", work], case("a", files=["notes.txt", "same.txt"]))
    evaluate(repo)
    [transcript] = read_transcripts(repo)
    assert (list(transcript["files"]), transcript["removed"]) == (["new.txt"], ["notes.txt"])


@pytest.mark.parametrize(("work", "action"), [("true", "grade"), ("git commit -qam X", "run")])
def test_new_check_sees_the_repository_as_the_agent_left_it(repo, work, action):
    command = ["sh", "-c", f"echo c >> notes.txt; {work}"]
    define(repo, command, case("a", files=["notes.txt"]))
    evaluate(repo)
    is_committed = {"command": ["git", "diff", "--quiet"], "exit_code": int(action == "grade")}
    define(repo, command, case("a", is_committed, files=["notes.txt"]))
    assert stale(repo)["a"][0] == action
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_new_description_of_the_skill_makes_results_stale(repo):
    define(repo, LIST_FILES, case("a"))
    evaluate(repo)
    repo.write({"skills/tidy/SKILL.md": SKILL.replace("the notes", "anything")})
    assert stale(repo) == {"a": ("run", "directive:d changed")}


def test_other_skills_are_rivals_only_in_a_trigger_case(repo):
    has_rival = {"contains": "skills/rival/SKILL.md"}
    define(repo, LIST_FILES, case("a", {"not": has_rival}), case("b", should_trigger=False))
    repo.run("eval", "s")
    outputs = {kept["case"]: kept["output"] for kept in read_transcripts(repo)}
    assert ["skills/rival" in outputs[name] for name in "ab"] == [False, True]


@pytest.mark.parametrize(
    ("command", "status"),
    [(WALK, "passed"), (["syncd", "start", "p"], "failed"), (["echo", "I walked p."], "failed")],
)
def test_walk_counts_by_its_records(repo, command, status):
    define(repo, command, case("a", {"follows": "p"}))
    assert statuses(evaluate(repo)) == {"a": status}
    assert repo.column("SELECT id FROM walks") == []


def test_gate_runs_with_the_approval_of_the_clone(repo, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    gate = [{"id": "ok", "description": "It is fine.", "check": {"command": ["sh", "check.sh"]}}]
    steps = [{"directive": "plain", "acceptance_criteria": gate}]
    repo.write({"paths/p.yaml": {"steps": steps}, "check.sh": "exit 0\n"})
    define(repo, WALK, case("a", {"follows": "p"}))
    repo.syncd("trust", "--yes")
    assert statuses(evaluate(repo)) == {"a": "passed"}
    gate[0]["check"]["command"].append("--quick")
    repo.write({"paths/p.yaml": {"steps": steps}})
    assert evaluate(repo, code=1)["error"]["code"] == "untrusted"


def test_agent_needs_approval(repo, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    define(repo, LIST_FILES, case("a"))
    assert evaluate(repo, code=1)["error"]["code"] == "untrusted"


def test_crash_is_an_error(repo):
    define(repo, ["false"], case("a"))
    assert statuses(evaluate(repo, code=1)) == {"a": "error"}


def test_command_refuses_turns(repo):
    define(repo, LIST_FILES, case("a", turns=["And then?"]))
    assert "`turns`" in evaluate(repo, code=1)["error"]["message"]


def test_unknown_agent_fails_the_check(repo):
    repo.write(suite(case("a"), subject={"agent": "cluade"}))
    assert "claude" in repo.run("check").out + repo.run("check").err


@pytest.fixture
def install_codex(tmp_path, monkeypatch):
    """Install a stand-in for Codex of some version, or with None remove it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    others = [place for place in os.get_exec_path() if not os.path.exists(f"{place}/codex")]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *others]))
    events = [
        {"type": "item.completed", "item": {"id": "1", "type": "agent_message", "text": "a"}},
        {"type": "turn.completed"},
    ]
    printing = "\n".join(f"echo '{json.dumps(event)}'" for event in events)

    def install(version):
        (folder / "codex").unlink(missing_ok=True)
        if version:
            answer = f'[ "$1" = --version ] && echo {version} && exit'
            script(folder / "codex", f"{answer}\n{printing}")

    return install


def test_new_version_of_the_client_is_the_reason_for_staleness(repo, install_codex):
    repo.write(suite(case("a"), subject={"agent": "codex"}))
    install_codex("1.0.0")
    assert statuses(evaluate(repo)) == {"a": "passed"}
    install_codex("1.1.0")
    assert stale(repo) == {"a": ("run", "version:codex changed")}


def test_results_of_any_version_are_current_without_the_client(repo, install_codex):
    repo.commit(suite(case("a"), subject={"agent": "codex"}))
    install_codex("1.0.0")
    evaluate(repo)
    repo.commit({"skills/tidy/SKILL.md": SKILL + "Twice.\n"})
    install_codex("1.1.0")
    evaluate(repo)
    install_codex(None)
    assert [stale(repo), stale(repo, "--rev", "HEAD~")] == [{}, {}]


def test_client_is_not_asked_its_version_until_it_is_approved(repo, install_codex, monkeypatch):
    repo.commit(suite(case("a"), subject={"agent": "codex"}))
    install_codex("1.0.0")
    evaluate(repo)
    install_codex("1.1.0")
    monkeypatch.delenv("SYNCD_TRUST")
    assert stale(repo) == {}
    monkeypatch.setenv("SYNCD_TRUST", "rev:HEAD")
    assert list(stale(repo)) == ["a"]


def test_review_needs_no_client(repo, install_codex):
    repo.commit(suite(case("a"), subject={"agent": "codex"}))
    install_codex("1.0.0")
    evaluate(repo)
    repo.git("switch", "-qc", "reword")
    repo.commit({"skills/tidy/SKILL.md": SKILL.replace("the notes", "anything")})
    evaluate(repo)
    install_codex(None)
    review = repo.syncd("review", "main")
    assert (list(review["suites"]), review["stale"], review["missing"]) == (["s"], [], [])
    assert review["untested"] == []


def test_missing_client_is_refused_before_anything_is_recorded(repo, install_codex):
    repo.write(suite(case("a"), subject={"agent": "codex"}))
    result = evaluate(repo, code=1)
    assert (result["error"]["code"], result["iteration"]) == ("no-agent", None)


WRITE_TRAJECTORY = python("import os; open(os.environ['SYNCD_TRAJECTORY'], 'w').write(input())")


def test_command_subject_keeps_its_own_trajectory(repo):
    call = {"tool_call_id": "1", "function_name": "Bash", "arguments": {"command": "ls"}}
    step = {"step_id": 1, "source": "agent", "message": "", "tool_calls": [call]}
    atif = {"agent": {"name": "own", "version": "1"}, "steps": [step]}
    prompt = json.dumps(atif)
    used = case("a", {"tool_used": "shell"}, prompt=prompt)
    repo.write(suite(used, subject={"command": WRITE_TRAJECTORY}))
    assert statuses(evaluate(repo)) == {"a": "passed"}


@pytest.mark.parametrize("text", ["{", "[]", '{"steps": NaN}'])
def test_bad_trajectory_of_a_command_subject_is_an_error(repo, text):
    repo.write(suite(case("a", prompt=text), subject={"command": WRITE_TRAJECTORY}))
    assert "$SYNCD_TRAJECTORY is not ATIF" in json.dumps(evaluate(repo, code=1)["runs"])
