"""The stream of events from a running eval."""

from contextlib import closing

import pytest

from syncd.base.location import locate
from syncd.evals.events import AttemptEnded, OutputMade, Progress
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher
from tests.evals.suites import case, suite


@pytest.fixture
def events(repo):
    repo.commit(suite(case("a"), case("b")))
    events = []
    with closing(Dispatcher(locate(str(repo.path)))) as dispatcher:
        dispatcher.run(registry.eval, concurrency=1, _listener=events.append)
    return events


def test_each_attempt_comes_after_its_output(events):
    results = [event for event in events if not isinstance(event, Progress)]
    assert [type(event) for event in results] == [OutputMade, AttemptEnded] * 2
    assert results[1].record.output == results[0].transcript.id


def test_the_last_event_says_that_all_is_done(events):
    assert events[-1] == Progress("s", done=2, total=2)
