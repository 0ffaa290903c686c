import pytest

FILES = {
    ".syncd.yaml": "format: 1\nmodels:\n  small: {command: [cat]}\n",
    "directives/write.yaml": """
        description: Write the change.
        produces_state: {code.written: true}
    """,
    "directives/review.yaml": """
        description: Review the change.
        requires_state: code.written
        reports_state:
          review.verdict: {type: [approved, needs work], description: What the reviewer thinks.}
    """,
    "directives/helpers/notify.yaml": "description: Tell the team.\nparameters: [{name: room}]\n",
    "directives/spec.yaml": "description: The spec.\nrequirements: [{id: R1}]\n",
    "paths/ship.yaml": """
        description: Ship a change.
        steps:
          - write
          - directive: review
            id: check
            waits_for: release.day == 'monday'
    """,
}


@pytest.fixture
def shop(repo, editor):
    """An editor on a small repository."""
    repo.commit(FILES)
    return editor


@pytest.fixture
def ask_at(shop):
    """Type a file, and send a request at the `|` in it."""

    def ask(method, file, marked):
        shop.type(file, marked.replace("|", ""))
        return shop.ask(method, file, marked)

    return ask
