"""Approvals are stored under these ids, so a release that changed one would revoke it."""

import pytest

from syncd.effects.trust import Command, Endpoint, grant_id


@pytest.mark.parametrize(
    ("grant", "released_id"),
    [
        (
            Command(("sh", "agent.sh"), {}),
            "47b7caf8afd16a6a6408cea4fc2b72efdb366e788f92a1412829eaf339dc3515",
        ),
        (
            Command(["python", "café.py"], {"lib.sh": "b" * 40, "café.py": "a" * 40}),
            "aff622e77ef19be2058f6b60d0618891370e53469423ffc14c65e27f61a28c4d",
        ),
        (
            Endpoint("http://127.0.0.1:8080/v1", None),
            "d4de3e03efbf0327444030541f0a5d1e8dfc22387ca2a0c5679f33da30867428",
        ),
        (
            Endpoint("http://127.0.0.1:8080", "HOME_TOKEN", 'POST /lights {"on": true}'),
            "b9ae0e7a43380ede67210a5358a3ee9f7f47d3b9428392f21976e831b8b1b452",
        ),
    ],
    ids=["command", "command with inputs", "model", "helper"],
)
def test_a_grant_keeps_its_released_id(grant, released_id):
    assert grant_id(grant) == released_id
