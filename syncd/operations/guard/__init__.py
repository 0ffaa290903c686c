"""The guard's decisions. Each is a read operation, which the daemon can answer.

    briefing.py     what a conversation is told when it starts
    edits.py        whether an edit tool may change a file
    objections.py   why not, by the step's scope and the rules; `contracts.py` adds a contract's
    head_rules.py   the rules of `require` from HEAD's index, where that has the right ones
    stops.py        whether a conversation has a step to finish
    walks.py        the walks that a conversation may be working on

syncd/cli/guard/ calls them, and syncd/agents/guard/ has the clients' side.
"""
