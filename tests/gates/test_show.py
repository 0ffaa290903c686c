import json
import shutil

from tests.chains.building import chain, criterion, deliver, evaluation, specification


def test_an_old_evaluation_is_shown_as_it_was_judged_after_its_branch_is_gone(repo):
    old = specification({"R": {}}, [criterion("before", requirement="R")], version=1)
    repo.git("checkout", "-qb", "topic")
    repo.commit(old | chain({"id": "a", "requirement_ids": ["R"]}, specification="spec"))
    name = evaluation(deliver(repo, "c/a", {"a": "The words before"}))["id"]
    shown = repo.syncd("show", f"evaluation:{name[-10:]}")

    repo.git("checkout", "-q", "main")
    repo.commit(specification({"R": {}}, [criterion("after", requirement="R")], version=2))
    repo.git("branch", "-D", "topic")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert repo.try_git("cat-file", "-e", shown["definition"]["deliverables"]["commit"]).code != 0

    assert repo.syncd("show", f"evaluation:{name}") == shown
    assert "+The words before" in shown["content"]
    as_judged = old["directives/spec.yaml"] | {"version": "1"}
    assert shown["definition"]["directive_snapshot"] == as_judged
    [in_sql] = repo.column("select directive_snapshot from contract_evaluations")
    assert json.loads(in_sql)["version"] == "1"
