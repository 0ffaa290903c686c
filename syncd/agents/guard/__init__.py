"""What `syncd guard`, the hook in an agent's client, knows of the clients.

    hooks.py      the hooks that a client needs, for `init`
    events.py     what a hook reports, in one form for all clients
    forms/        each client's payloads and replies
    worktrees.py  the worktree that a folder or a file is in
    shell.py      the plain commands in a line of shell
    calls.py      which of those are a person's to run
    memory.py     what the guard keeps of a conversation

The decisions are in syncd/operations/guard/. All of this is loaded before each of an agent's tool
calls, so it imports only the standard library and `base`.
"""
