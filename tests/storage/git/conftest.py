import pytest


@pytest.fixture
def fetches(tmp_path, monkeypatch):
    """Counts the times that any git has asked a remote for objects since the last count."""
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def count():
        text = trace.read_text(errors="replace") if trace.exists() else ""
        trace.write_text("")
        return sum("built-in: git" in line and " fetch " in line for line in text.split("\n"))

    return count
