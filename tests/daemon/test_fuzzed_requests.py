import json
from multiprocessing.connection import Client

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.base.location import locate
from syncd.operations.registry import OPERATIONS
from tests.fuzzing import edited_texts, nested_values

ODD_VALUES = nested_values("a", "p", "path", "", "\0", "\ud800", '"', "select 1")


def read_requests(operation, worktree):
    """Draw a request for an operation, with any arguments and mostly the right worktree."""
    code = operation.load().__code__
    parameters = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    arguments = dict.fromkeys(parameters, st.sampled_from("ap") | ODD_VALUES)
    return st.fixed_dictionaries(
        {
            "operation": st.just(operation.name),
            "arguments": st.fixed_dictionaries({}, optional=arguments),
            "worktree": st.sampled_from([worktree] * 8 + [[0, *worktree[1:]], None]),
        }
    )


def messages(worktree):
    """Draw what a client might send: a read, a garbled request, or JSON that nests too deep."""
    operations = st.sampled_from([entry for entry in OPERATIONS.values() if entry.is_read])
    reads = operations.flatmap(lambda operation: read_requests(operation, worktree))
    garbled = edited_texts('{"operation": "stop", "arguments": {}}')
    return reads.map(json.dumps) | garbled | st.just("[" * 100_000)


def test_the_daemon_outlives_any_request(repo):
    repo.commit({"directives/a.yaml": "description: One\n", "paths/p.yaml": "steps: [a]\n"})
    repo.syncd("daemon", "start")
    status = repo.syncd("daemon", "status")

    with Client(status["socket"]) as connection:

        @settings(max_examples=60)
        @given(messages(list(locate(str(repo.path)))))
        def assert_answered(message):
            connection.send_bytes(message.encode())
            assert connection.poll(60)
            reply = json.loads(connection.recv_bytes())
            assert len(reply.keys() & {"result", "error", "declined"}) == 1

        assert_answered()
        with pytest.raises((OSError, EOFError)):
            connection.send_bytes(b" " * (4 * 2**20 + 1))
            connection.recv_bytes()

    assert repo.syncd("show", "a")["description"] == "One"
    assert repo.syncd("daemon", "status")["pid"] == status["pid"]
