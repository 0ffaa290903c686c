"""Chains: several agents claim and submit the contracts of one specification.

`status.py` loads a chain, `log.py` adds its records, and `position.py` builds the reply. These do
the rest, in the order that a chain meets them:

    plan.py       writes a chain, from group_requirements.py or model_planner.py
    start.py      pins it, and stop.py stops it
    claim.py      takes a contract; remote_claim.py across clones; independence.py says who may not
    walking.py    a contract that names a path; walked_work.py has what its walks made
    submit.py     hands work in; changed_files.py says which files that is
    resolve.py    a person's decision
    spawning.py   a contract that another chain does
    coverage.py   from requirements to evidence; verify.py runs the checks again
"""
