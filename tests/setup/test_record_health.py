"""What `doctor` says of the records."""

import pytest

from tests.setup.checkups import run_doctor


@pytest.mark.parametrize("ref", ["refs/syncd/records", "refs/syncd/transcripts"])
def test_a_damaged_ref_is_a_problem_with_a_remedy(repo, ref):
    repo.write({f".git/{ref}": "garbage\n"})
    checkup = run_doctor(repo)["records"]
    assert checkup["status"] == "problem"
    assert f"git update-ref {ref}" in checkup["hint"]
