"""Directives with triggers, and their helpers. Each builder returns files to commit."""

TOKEN = "a-token-of-no-known-shape"
MANUAL = {"type": "manual"}
EVENT = {"type": "event", "event": "door"}


def helper(name, *parameters, status="approved", **run):
    """Define a helper. With neither `command` nor `http`, it posts to a path of its name."""
    if "command" not in run:
        run.setdefault("http", post(f"/{name}"))
    document = {
        "description": name,
        "parameters": [
            {"name": entry} if isinstance(entry, str) else entry for entry in parameters
        ],
        "implementation_status": status,
        "run": run,
    }
    return {f"directives/helpers/{name}.yaml": document}


def post(path, **body):
    return {"service": "home", "method": "POST", "path": path, "json": body}


def use(name, context="execution", **more):
    return {"name": name, "execution_context": context, **more}


def directive(trigger, *helpers, **more):
    """Define the directive `d`."""
    document = {"description": "D", "trigger": trigger, "helpers": list(helpers), **more}
    return {"directives/user/d.yaml": document}


def activate(repo, files):
    """Commit the files, approve what they run, and activate `d`."""
    repo.commit(files)
    repo.syncd("trust", "--yes")
    return repo.syncd("activate", "d")


def read_status(repo, name="d"):
    [status] = repo.column("select status from user_directives where id = ?", name)
    return status


def list_calls(home):
    return [request.path.removeprefix("/v1/") for request in home.asked]


def read_all_records(repo):
    return repo.git("log", "-p", "refs/syncd/records")
