"""Plans and runs suites, and records their results.

`syncd eval` passes through these modules in order:

    run.py         the operations, at some revision
    selection.py   which suites and cases, with which subjects (histories.py)
    suite.py       a suite and its cases, with the hashes that say when a result is stale
    iteration.py   evaluates one suite, by the steps below
    plan.py        which iteration it is at, and which attempts that lacks
    jobs.py        the least work that would make them
    pool.py        runs the jobs side by side, and sends out a stream of events (events.py)
    attempt.py     one job: a subject (subjects/) makes an output, and syncd.grading grades it
    budget.py      `Budget`: how many calls a suite may make
    spending.py    `Meter`: a suite's tokens and dollars. `Purse`: what the whole command may spend
    recorder.py    commits what the events carry

With --confirm, confirm.py does that for the base too, and then for the repeats (repeats.py) of the
cases that differ.

logbook/ answers questions about past results. subjects/ says how to add a kind of subject.
"""
