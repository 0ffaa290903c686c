"""Directives with triggers, and their helpers."""

TOKEN = "a-token-of-no-known-shape"
MANUAL = {"type": "manual"}


def helper(name, *parameters, **run):
    """With no `run` given, it posts to a path of its name."""
    run = run if {"command", "http"} & run.keys() else {"http": post(f"/{name}"), **run}
    taken = [{"name": one} if isinstance(one, str) else one for one in parameters]
    document = {
        "description": name,
        "parameters": taken,
        "implementation_status": "approved",
        "run": run,
    }
    return {f"directives/helpers/{name}.yaml": document}


def post(path, **body):
    return {"service": "home", "method": "POST", "path": path, "json": body}


def use(name, context="execution", **more):
    return {"name": name, "execution_context": context, **more}


def directive(trigger, *helpers, **more):
    return {
        "directives/user/d.yaml": {
            "description": "D",
            "trigger": trigger,
            "helpers": list(helpers),
            **more,
        }
    }


def activated(repo, files):
    repo.commit(files)
    repo.syncd("trust", "--yes")
    return repo.syncd("activate", "d")


def status(repo, name="d"):
    return repo.column("select status from user_directives where id = ?", name)[0]


def calls(home):
    return [one.path.removeprefix("/v1/") for one in home.asked]
