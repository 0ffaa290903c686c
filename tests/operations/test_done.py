from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.records.queries import Records


def spy_on_refreshes(monkeypatch, index):
    calls = []
    refresh = index.refresh

    def note_refresh(*arguments):
        calls.append(arguments)
        refresh(*arguments)

    monkeypatch.setattr(index, "refresh", note_refresh)
    return calls


def test_done_refreshes_the_definitions_once(library, monkeypatch):
    library.syncd("start")
    refreshes = spy_on_refreshes(monkeypatch, Definitions)
    library.syncd("done", "review")
    assert len(refreshes) == 1


def test_done_refreshes_the_records_only_when_they_may_have_moved(library, monkeypatch):
    library.syncd("start")
    refreshes = spy_on_refreshes(monkeypatch, Records)
    library.syncd("done", "review")
    # To resolve the name, to read under the lock, and to index the new record.
    assert len(refreshes) == 3
