"""The tools. Their names and parameters are public, and are those of the commands.

None takes `worktree`: an agent that can edit files must not walk a path that nobody has committed.
"""

from syncd.base.replies.core import Value
from syncd.mcp.tool import Parameter, Tool
from syncd.operations import registry

# Codex may show only the first 512 characters, so the first paragraph stands alone.
INSTRUCTIONS = """\
This repository's workflows are written down as paths, and syncd serves them one step at a time. \
Follow the path; do not infer a workflow of your own, and do not work ahead. \
Call `next` before any work, and whenever you have lost your place. \
If no walk is under way, `start` the path that fits the task. \
Do what the step's `directive` says, then call `done`, whose reply is the next step. \
Go on until the walk completes. If it waits for a person, tell the user and stop.

Go by each reply's `status`:
- idle, completed, stopped: `options` lists the paths that can start. `find` searches for others.
- active: call `done` with the `step`, the `visit` and the keys in `report`. If `confirm` is true, \
check with the user first. Report a failure as a failure.
- waiting: a person must act. Tell the user what `unmet` lists.
- blocked, escalated: read `why`, and take one of the `options` or ask the user.

A step or a contract with `acceptance_criteria` is checked when you call `done`. If that call \
times out, repeat it. If `previous.evaluation` failed, mend what it lists. A chain has contracts \
instead of steps, and you `claim` them one by one. Whoever did what a step is `independent_of` \
must leave it to another. Each worktree has its own walk, so enter yours before you `start`."""

_PROJECT = Parameter("Leave out, unless the user names a project.")
_OFFSET = Parameter("The next_offset of the reply before.", type=int, minimum=0, maximum=1_000_000)

_TOOLS = (
    Tool(
        registry.next,
        "Call this first. Gives the current step with its instructions and the keys to report, "
        "or the paths that can start.",
        {
            "from": Parameter("With no path: serve this directive, and what is on offer after it."),
            "confidence": Parameter("How sure you are that this path fits.", minimum=0, maximum=1),
            "offset": _OFFSET,
            "project": _PROJECT,
        },
        has_agent_limits=True,
    ),
    Tool(
        registry.start,
        "Start a walk of a path, and get its first step.",
        {
            "path": Parameter("Default: the best path that applies."),
            "set": Parameter("The walk's input, by state key."),
            "reason": Parameter("Needed to leave an unfinished walk, which ends it."),
            "refresh": Parameter(
                "Instead, pin an outdated walk to the latest definitions and keep its place."
            ),
            "project": _PROJECT,
        },
        has_agent_limits=True,
        is_destructive=True,  # With a reason it ends a walk, which cannot be taken up again.
    ),
    Tool(
        registry.done,
        "Report the current step once you have done it, and get the next. Only a success takes "
        "`set`, and only a step that is not required can be skipped.",
        {
            "step": Parameter(),
            "visit": Parameter(
                "From the reply that gave the step. It makes a repeated call harmless."
            ),
            "outcome": Parameter(),
            "set": Parameter("A value for each key in the step's `report`."),
            "note": Parameter("Words for the next step, such as why this one failed."),
            "project": _PROJECT,
        },
        has_agent_limits=True,
        is_open_world=True,  # A gate runs approved commands, and may ask the judge.
    ),
    Tool(
        registry.claim,
        "Take a ready contract of a chain, and get what it asks for. If it gives a walk, finish "
        "that. Commit the work, then call `done` with the step CHAIN/CONTRACT. "
        "Call again to renew the lease, or to take up rework.",
        {
            "chain": Parameter("CHAIN or CHAIN/CONTRACT."),
            "agent": Parameter("Your name."),
            "lease": Parameter("Seconds.", type=int, minimum=1),
            "release": Parameter("Instead, give it back."),
            "sync": Parameter("Claim on the remote, where other clones work on the chain."),
        },
        is_open_world=True,
    ),
    Tool(
        registry.set_state,
        "Set or remove state keys, as to mend a blocked walk. Refuses keys that a path waits for, "
        "which are a person's to set, and keys that the walk's steps produce or report.",
        {"set": Parameter(), "unset": Parameter(), "project": _PROJECT},
        has_agent_limits=True,
        is_destructive=True,
        is_idempotent=True,
    ),
    Tool(
        registry.find,
        "Search the definitions by words, best match first, or list the rules for a file.",
        {
            "text": Parameter(),
            "file": Parameter("Only what applies to this path, from the repository's top."),
            "kind": Parameter("directive, path, helper or suite."),
            "limit": Parameter(minimum=1, maximum=1000),
            "offset": _OFFSET,
        },
        page="matches",
        has_agent_limits=True,
    ),
    Tool(
        registry.show,
        "Read one definition, or a file of a skill. To learn what to do now, call `next` instead.",
        {
            "name": Parameter("NAME, KIND:NAME, or SUITE/CASE for its output."),
            "file": Parameter("One of the directive's skill_files."),
            "project": _PROJECT,
        },
        has_agent_limits=True,
    ),
    Tool(
        registry.failures,
        "Get a suite's failing runs, worst first, with evidence, people's feedback and "
        "transcripts, and other runs with feedback. "
        "Read them before you edit a directive to improve it.",
        {
            "suite": Parameter(),
            "iteration": Parameter("A number, id or revision. Default: the present one."),
            "limit": Parameter(default=5, minimum=1, maximum=50),
            "offset": _OFFSET,
        },
    ),
    Tool(
        registry.sql,
        "Run one read-only SQLite query on definitions and history. Tables include directives, "
        "directive_paths, directive_path_steps, project_state, walks, runs and records; "
        "pragma_table_list has all.",
        {
            "query": Parameter(),
            "parameters": Parameter("A value for each `?`.", type=list[Value | None]),
            "limit": Parameter(default=100, minimum=1, maximum=1000),
            "offset": _OFFSET,
            "timeout": Parameter("Seconds.", minimum=0, maximum=60),
        },
        page="rows",
    ),
    Tool(
        registry.propose,
        "Validate changed definitions and commit them on a branch, for a person to merge. Writes "
        "no file, and nothing is served until then. The same files again update the proposal.",
        {
            "files": Parameter(
                "Whole text by path: YAML, a skill or Markdown. Null removes.",
                type=dict[str, str | None],
            ),
            "message": Parameter(),
            "push": Parameter("Also push, and open the merge request."),
            "branch": Parameter("A proposal to add to."),
        },
        is_idempotent=True,
        is_open_world=True,
    ),
)

TOOLS = {tool.name: tool for tool in _TOOLS}
