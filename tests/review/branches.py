"""A branch to review."""

from tests.evals.suites import case, evaluate, suite

CASES = [case(f"c{number}", {"contains": "brief"}, "It has say") for number in range(3)]
PATH = {"directives/e.yaml": "description: E\n", "paths/p.yaml": "steps: [d, e]\n"}
# The first step becomes optional, and a new one branches on a key that nothing sets.
CHANGED_PATH = {
    "paths/p.yaml": """
        steps:
          - {directive: d, required: false}
          - e
          - {directive: d, id: again, branches: [{when: k, next: end}]}
    """
}


def leave_measured_main(repo):
    """Measure a suite on main, and switch to a new branch `topic`."""
    repo.commit(suite(*CASES) | PATH)
    evaluate(repo)
    repo.git("checkout", "-qb", "topic")
    return repo


def review(repo, *options, code=0):
    return repo.syncd("review", "main", *options, code=code)


def commit_to_base(repo, files):
    """Commit, and move main up to the commit."""
    repo.commit(files)
    repo.git("branch", "-f", "main")
