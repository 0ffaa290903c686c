import pytest


@pytest.fixture
def count_fetches(tmp_path, monkeypatch):
    """Return a function that counts the fetches that any git has made since it was last called."""
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def count():
        text = trace.read_text(errors="replace") if trace.exists() else ""
        trace.write_text("")
        return sum("built-in: git" in line and " fetch " in line for line in text.split("\n"))

    return count


@pytest.fixture(params=["old_git", "new_git"])
def each_git(request):
    request.getfixturevalue(request.param)
