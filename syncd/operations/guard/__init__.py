"""The guard's decisions. syncd/agents/guard/ has the clients' side.

    respond.py    from a client's event to the guard's words, in the hook's own process
    briefing.py   what a conversation is told when it starts
    edits.py      whether `done` and `review` would accept a change to a file
    stops.py      whether a conversation has a step to finish
    walks.py      the walks that a conversation may be working on
    config.py     whether the settings are sound enough to deny anything by

All but the first hold read operations, which the daemon can answer.
"""
