"""Takes a task through a path or a chain unattended, for `syncd run`.

An attempt is one try of a step or a contract, and one conversation makes it.

    loop.py            begins conversations, waits for them, and keeps to the run's limits
    runnable.py        what the loop needs of a path or a chain
    walk.py            that, for a path, which is walked in the user's worktree
    chain.py           that, for a chain
    plain_contract.py  a contract that one conversation does
    contract_walk.py   a contract that names a path, with a conversation for each step
    task.py            whether to start or to go on, and the record of the task
    copies.py          the copies that keep the user's uncommitted work from being lost
    chain_tree.py      a chain with those that it spawns: what is ready, and what it builds on
    worktrees.py       the worktree and the branch that each contract gets
    agents.py          which agent does what, and whether it and its gate may run
    prompt.py          what a conversation is told
    last_error.py      why a conversation's `done` did not go through
    hints.py           what the user is told to do when a run has stopped
    events.py          what a front end shows as progress

Only conversations run on threads. All that touches git or the records is on the caller's.
operations/assigned.py keeps a conversation to its own visit.
"""
