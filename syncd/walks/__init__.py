"""Walks: an agent follows a path, one recorded step at a time.

project.py       where a project stands. log.py adds records to it, under the lock
position.py      the reply that says what to do next
start.py         starts and stops a walk. refresh.py pins it anew
finish.py        finishes a step: gate.py runs its gate, and outcomes.py records the result
resolve.py       a person's decision. state.py changes the state by hand
agent_limits.py  what only a person may do. independence.py has what another agent must
predict.py       where a walk would go, for the toolkit. path_queries.py gives that its rows
work/            what a walk does to the files

The rules by which a walk moves are in syncd/core/engine/.
"""
