"""Specifications and chains for tests, and the moves of an agent."""

# A directive `d`, and a path `p` that has it as its one step.
PLAIN_PATH = {"directives/d.yaml": "description: D\n", "paths/p.yaml": "steps: [d]\n"}


def criterion(name, check=None, requirement=None, **more):
    """Build a criterion. Without a `check`, the test judge passes work that has the word `name`."""
    built = {"id": name, "description": f"It has {name}"}
    if requirement:
        built["requirement_ids"] = [requirement]
    if check:
        built["check"] = check
    return built | more


def contract(name, *depends_on, **more):
    """Build a contract that passes once there is a file of its name."""
    return {
        "id": name,
        "depends_on": list(depends_on),
        "acceptance_criteria": [criterion("made", {"file_exists": name})],
        **more,
    }


def checked(name, check, *depends_on, **more):
    """Build a contract whose one criterion has this check."""
    return contract(name, *depends_on, acceptance_criteria=[criterion("it", check)], **more)


def gated(*criteria, **more):
    """Build the contract `a`, with these criteria."""
    return contract("a", acceptance_criteria=list(criteria), **more)


def chain(*contracts, name="c", **more):
    return {f"paths/{name}.yaml": {"contracts": list(contracts), **more}}


def specification(requirements, criteria=(), **more):
    """Build the directive `spec`. `requirements` maps each id to its other keys."""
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


MANUAL = criterion("legal", verification_method="manual")

# A specification, and two contracts that cover it.
SPEC = specification(
    {"R1": {"priority": "must"}, "R2": {"parent_id": "R1"}, "R3": {}},
    [criterion("A1", {"file_exists": "a"}, "R1"), criterion("A2", None, "R2")],
)
A = {"id": "a", "requirement_ids": ["R1"]}
B = {"id": "b", "requirement_ids": ["R2", "R3"], "depends_on": ["a"]}


def deliver(repo, name, files=None, code=0):
    """Claim CHAIN/CONTRACT, commit some work and hand it in."""
    repo.syncd("claim", name)
    repo.commit({name.partition("/")[2]: "Made"} if files is None else files)
    return repo.syncd("done", name, code=code)


def statuses(repo, name="c"):
    query = "select name, evaluation_status from chain_contracts where chain_id = ?"
    return {row["name"]: row["evaluation_status"] for row in repo.syncd("sql", query, name)}


def evaluation(reply):
    return reply["previous"]["evaluation"]


def judged_files(repo, reply):
    shown = repo.syncd("show", f"evaluation:{evaluation(reply)['id']}")
    return sorted(shown["definition"]["deliverables"]["files"])


def verify(repo, code=0):
    """Run the checks of the chain `c` again, and list each row's result."""
    rows = repo.syncd("coverage", "c", "--verify", code=code)["rows"]
    return [row["verified"] for row in rows]
