"""The tools. Their names and parameters are public, and are those of the commands.

None takes `worktree`: an agent that can edit files must not walk a path that nobody has committed.
"""

from typing import Any

from syncd.base.replies.core import Match, Outcome, Position, ProjectState, Shown, Value
from syncd.base.replies.evals import Failures
from syncd.base.replies.proposals import Proposed
from syncd.mcp.schemas import Schema, parameter
from syncd.mcp.tool import Tool

INSTRUCTIONS = """\
This repository's workflows are written down as paths, and syncd serves them one step at a time. Follow the path; \
do not infer a workflow of your own, and do not work ahead.

Call `next` before any work, and whenever you have lost your place. Then go by the reply's `status`:
- idle, completed, stopped: if the task fits a path in `options`, call `start` with it. `find` searches for others.
- active: do what `directive` says, then call `done` with the `step`, the `visit` and the keys in `report`. Its reply \
is the next step. If `confirm` is true, check with the user first. Report a failure as a failure.
- waiting: a person must act. Tell the user what `unmet` lists, and stop.
- blocked, escalated: read `why`, and take one of the `options` or ask the user.

A step or a contract with `acceptance_criteria` is checked when you call `done`. If `previous.evaluation` failed, mend \
what it lists. A chain has contracts instead of steps, and you `claim` them one by one."""

_PROJECT = parameter(str, "Leave out, unless the user names a project.")
_OFFSET = parameter(int, "The next_offset of the reply before.", minimum=0, maximum=1_000_000)
_AS_AGENT = {"as_agent": True}


def _paging(default: int) -> dict[str, Schema]:
    return {"limit": parameter(int, minimum=1, maximum=1000, default=default), "offset": _OFFSET}


_TOOLS = (
    Tool(
        "next",
        "Call this first. Gives the current step with its instructions and the keys to report, or the paths that can "
        "start.",
        {
            "from": parameter(
                str, "With no path: serve this directive, and what is on offer after it."
            ),
            "confidence": parameter(
                float, "How sure you are that this path fits.", minimum=0, maximum=1
            ),
            "offset": _OFFSET,
            "project": _PROJECT,
        },
        Position,
    ),
    Tool(
        "start",
        "Start a walk of a path, and get its first step.",
        {
            "path": parameter(str, "Default: the best path that applies."),
            "set": parameter(dict[str, Value], "The walk's input, by state key."),
            "reason": parameter(str, "Needed to leave an unfinished walk, which ends it."),
            "refresh": parameter(
                bool, "Instead, pin an outdated walk to the latest definitions and keep its place."
            ),
            "project": _PROJECT,
        },
        Position,
        fixed=_AS_AGENT,
        is_destructive=True,  # With a reason it ends a walk, which cannot be taken up again.
    ),
    Tool(
        "done",
        "Report the current step once you have done it, and get the next. Only a success takes `set`, and only a step "
        "that is not required can be skipped.",
        {
            "step": parameter(str),
            "visit": parameter(
                str, "From the reply that gave the step. It makes a repeated call harmless."
            ),
            "outcome": parameter(Outcome, default="success"),
            "set": parameter(dict[str, Value], "A value for each key in the step's `report`."),
            "note": parameter(str, "Words for the next step, such as why this one failed."),
            "project": _PROJECT,
        },
        Position,
        required=("step",),
        is_open_world=True,  # A gate runs approved commands, and may ask the judge.
        fixed=_AS_AGENT,
    ),
    Tool(
        "claim",
        "Take a ready contract of a chain, and get what it asks for. Commit the work, then call `done` with the step "
        "CHAIN/CONTRACT. Call again to renew the lease, or to take up rework.",
        {
            "chain": parameter(str, "CHAIN or CHAIN/CONTRACT."),
            "agent": parameter(str, "Your name."),
            "lease": parameter(int, "Seconds.", minimum=1, default=3600),
            "release": parameter(bool, "Instead, give it back."),
            "sync": parameter(bool, "Claim on the remote, where other clones work on the chain."),
        },
        Position,
        required=("chain",),
        is_open_world=True,
    ),
    Tool(
        "set_state",
        "Set or remove state keys, as to mend a blocked walk. Refuses keys that a path waits for, which are a person's "
        "to set, and keys that the walk's steps produce or report.",
        {"set": parameter(dict[str, Value]), "unset": parameter(list[str]), "project": _PROJECT},
        ProjectState,
        fixed=_AS_AGENT,
        is_destructive=True,
        is_idempotent=True,
    ),
    Tool(
        "find",
        "Search the definitions by words. The best match is first.",
        {
            "text": parameter(str),
            "kind": parameter(str, "directive, path, helper or suite."),
            **_paging(20),
        },
        list[Match],
        required=("text",),
        page="matches",
    ),
    Tool(
        "show",
        "Read one definition, or a file of a skill. To learn what to do now, call `next` instead.",
        {
            "name": parameter(str, "NAME or KIND:NAME."),
            "file": parameter(str, "One of the directive's skill_files."),
            "project": _PROJECT,
        },
        Shown,
        required=("name",),
    ),
    Tool(
        "failures",
        "Get a suite's failing runs, worst first, with evidence, people's feedback and transcripts. Read them before "
        "you edit a directive to improve it.",
        {
            "suite": parameter(str),
            "iteration": parameter(
                int | str, "A number, id or revision. Default: the present one."
            ),
            "limit": parameter(int, minimum=1, maximum=50, default=5),
            "offset": _OFFSET,
        },
        Failures,
        required=("suite",),
    ),
    Tool(
        "sql",
        "Run one read-only SQLite query on definitions and history. Tables include directives, directive_paths, "
        "directive_path_steps, project_state, walks, runs and records; pragma_table_list has all.",
        {
            "query": parameter(str),
            "parameters": parameter(list[Value | None], "A value for each `?`."),
            **_paging(100),
            "timeout": parameter(float, "Seconds.", minimum=0, maximum=60, default=10),
        },
        list[dict[str, Any]],
        required=("query",),
        page="rows",
    ),
    Tool(
        "propose",
        "Validate changed definitions and commit them on a branch, for a person to merge. Writes no file, and nothing "
        "is served until then. The same files again update the proposal.",
        {
            "files": parameter(
                dict[str, str | None],
                "Whole YAML text by path, as directives/a.yaml. Null removes.",
            ),
            "message": parameter(str),
            "push": parameter(bool, "Also push, and open the merge request."),
            "branch": parameter(str, "A proposal to add to."),
        },
        Proposed,
        required=("files", "message"),
        is_idempotent=True,
        is_open_world=True,
    ),
)

TOOLS = {tool.name: tool for tool in _TOOLS}
