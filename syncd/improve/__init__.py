"""From a suite's failures to a measured proposal.

A look is one run of a winner on the held-out cases.

These modules decide, and do no I/O, so a simulation can run them:

    loop.py        the whole course: split, search, and one look at the held-out cases
    split.py       which cases are held out
    search.py      asks for candidates, and keeps the best. It is given no held-out case
    prompt.py      what the proposer is told, and the text in its reply
    verdict.py     whether one set of runs is better than another
    allowance.py   the calls and the money that are left
    protocols.py   what they need of the modules below

These do the work:

    run.py, prune.py   the two operations, which session.py sets up
    holders.py         a directive's instructions, and its files with other ones
    variants.py        the suite as it would be with those files
    trials.py          runs a variant's cases, apart from the suite's iterations
    proposer.py        calls the model
    sections.py        what --prune removes
    description.py     the figures in words
"""
