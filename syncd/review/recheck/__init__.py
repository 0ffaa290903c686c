"""Runs the criteria that are marked `recheck` again, on what a branch would merge.

`plan.py` lists them and runs nothing. It takes the walks from `walks.py`, and their criteria from
`criteria.py`. `run.py` runs them, for `review --verify`.
"""
