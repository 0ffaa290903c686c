import pytest

from syncd.base.errors import UsageError


def test_a_value_is_a_yaml_scalar(repo):
    pairs = ["t=true", "n=007", "q='1'", "no=no", "eq=a=b", "text=fix: #1 [x]", 'empty=""']
    assert repo.syncd("state", "set", *pairs)["state"] == {
        "t": True,
        "n": 7,
        "q": "1",
        "no": "no",
        "eq": "a=b",
        "text": "fix: #1 [x]",
        "empty": "",
    }


@pytest.mark.parametrize("pair", ["k", "k=", "k=null", "a b=1", "not=1"])
def test_a_bad_pair_is_a_usage_error_with_a_hint(repo, pair):
    assert repo.refused("state", "set", pair, code=2)["hint"]


def test_a_number_that_loses_its_spelling_is_pointed_out(repo):
    assert "branch=1.10 is the number 1.1" in repo.run("state", "set", "branch=1.10", "n=1.5").err


def test_a_number_that_keeps_its_spelling_passes_quietly(repo):
    assert repo.run("state", "set", "n=2").err == ""


def test_true_replaces_1(repo):
    repo.syncd("state", "set", "k=1")
    repo.syncd("state", "set", "k=true")
    assert repo.syncd("state")["state"]["k"] is True


def test_a_key_that_is_set_cannot_also_be_unset(repo):
    with pytest.raises(UsageError, match="both set and unset"):
        repo.change_state({"a": 1}, ["a"], None)
