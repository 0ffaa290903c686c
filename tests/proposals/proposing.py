"""Names and moves that the tests of proposals share."""

A = "directives/a.yaml"
B = "directives/b.yaml"
LIGHTS = "directives/user/lights.yaml"
BRANCH = "syncd/proposals/add-a"


def propose(repo, files, *options, message="Add a", code=0):
    """Write these files, and propose them."""
    repo.write(files)
    return repo.syncd("propose", *files, "-m", message, *options, code=code)


def refusal(repo, files, *options, code=1, **more):
    """Propose these files, and return the code of the error."""
    return propose(repo, files, *options, code=code, **more)["error"]["code"]


def list_refs(repo):
    return repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags").split()


def list_states(repo):
    return [proposal["state"] for proposal in repo.syncd("propose", "--status")]


def publish(repo, files):
    repo.commit(files)
    repo.git("push", "-q")
