"""Specifications and chains for tests, and the moves of an agent."""


def criterion(name, check=None, requirement=None, **more):
    tested = {"requirement_ids": [requirement]} if requirement else {}
    return {
        "id": name,
        "description": f"It has {name}",
        **tested,
        **({"check": check} if check else {}),
        **more,
    }


def contract(name, *depends_on, **more):
    """It passes once there is a file of its name."""
    return {
        "id": name,
        "depends_on": list(depends_on),
        "acceptance_criteria": [criterion("made", {"file_exists": name})],
        **more,
    }


def chain(*contracts, name="c", **more):
    return {f"paths/{name}.yaml": {"contracts": list(contracts), **more}}


def specification(requirements, criteria=(), **more):
    """`requirements` maps each id to its other keys."""
    rows = [
        {"id": name, "title": f"Title of {name}", **keys} for name, keys in requirements.items()
    ]
    return {
        "directives/spec.yaml": {
            "description": "Spec",
            "requirements": rows,
            "acceptance_criteria": list(criteria),
            **more,
        }
    }


def deliver(repo, name, files=None, code=0):
    """Claims CHAIN/CONTRACT, commits some work and hands it in."""
    repo.syncd("claim", name)
    repo.commit({name.partition("/")[2]: "Made"} if files is None else files)
    return repo.syncd("done", name, code=code)


def statuses(repo, name="c"):
    rows = repo.syncd(
        "sql", "select name, evaluation_status from chain_contracts where chain_id = ?", name
    )
    return {row["name"]: row["evaluation_status"] for row in rows}


def checked(name, check, *depends_on, **more):
    return contract(name, *depends_on, acceptance_criteria=[criterion("it", check)], **more)


def judged_files(repo, reply):
    shown = repo.syncd("show", f"evaluation:{reply['previous']['evaluation']['id']}")
    return sorted(shown["definition"]["deliverables"]["files"])
