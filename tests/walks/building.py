"""Small paths to walk."""


def define(repo, path, name="p", **directives):
    """Commit a path with the directives a, b and c. One that is not given is empty."""
    files = {
        f"directives/{directive}.yaml": {"description": directive} | directives.get(directive, {})
        for directive in [*"abc", *directives]
    }
    repo.commit(files | {f"paths/{name}.yaml": path})


def place(reply):
    return reply["status"], reply["step"]


def records_tip(repo):
    return repo.git("rev-parse", "refs/syncd/records")
