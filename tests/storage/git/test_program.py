import pytest

from tests.chains.building import PLAIN_PATH


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GIT_LITERAL_PATHSPECS", "1"),
        ("GIT_GLOB_PATHSPECS", "1"),
        ("GIT_ICASE_PATHSPECS", "1"),
        ("GIT_DIFF_OPTS", "--unified=0"),
    ],
)
def test_the_users_git_variables_change_no_answer(repo, monkeypatch, name, value):
    repo.commit(PLAIN_PATH)
    repo.commit({"DIRECTIVES/D.yaml": "Another file\n"})
    repo.write({"directives/d.yaml": "description: Edited\n"})
    expected = [repo.run("log", "d"), repo.run("show", "d")]
    monkeypatch.setenv(name, value)
    assert [repo.run("log", "d"), repo.run("show", "d")] == expected
