"""Takes a task through a path or a chain unattended, for `syncd run`.

    loop.py        begins conversations, waits for them, and keeps to the limits on cost and time
    course.py      what the loop needs of a path or a chain
    walk.py        that, for a path, which is walked in the user's worktree
    copies.py      the copies that keep the user's uncommitted work from being lost there
    chain.py       the same as walk.py, for a chain
    worktrees.py   the worktree and the branch that each contract gets
    crew.py        which agent does what, and whether it and its gate may run
    prompt.py      what a conversation is told
    last_error.py  why a conversation's `done` did not go through
    events.py      what a front end shows as progress

Only conversations run on threads. All that touches git or the records is on the caller's.
operations/assigned.py keeps a conversation to its own visit.
"""
