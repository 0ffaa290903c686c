"""From one assertion to one verdict, for gates and evals alike.

`grade.py` is the way in. It hands an assertion to `checks.py` if code decides it, to
`agent_checks.py` if it is about what an agent did, and to `judge.py` if a model decides it.
"""
