"""Reads what `doctor` says."""

import json


def run_doctor(repo):
    """Return each checkup by its name, whatever the exit code."""
    checkups = json.loads(repo.run("doctor", "--json").out)
    return {checkup["name"]: checkup for checkup in checkups}
