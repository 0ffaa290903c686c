"""A commit that is loaded for its suites answers as the whole of it does."""

from contextlib import closing

import pytest

from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.repo.revisions import load_revision
from syncd.repo.suite_revision import load_for_suites

CASES = [{"id": "c", "prompt": "Hello", "assertions": [{"contains": "Hello"}]}]


@pytest.fixture
def revisions(repo):
    repo.commit(
        {
            ".syncd.yaml": {"format": 1, "models": {"parrot": {"command": ["cat"]}}},
            "directives/deep/used.yaml": {"description": "Used"},
            "directives/other.yaml": {"description": "Other"},
            "directives/bad.yaml": {"description": "Bad", "interactions": [{"directive": "gone"}]},
            "evals/sound.yaml": {"directives": ["used"], "cases": CASES},
            "evals/hurt.yaml": {"directives": ["bad"], "cases": CASES},
        }
    )
    repo.commit({"directives/deep/used.yaml": {"description": "Later"}})
    with closing(open_checkout(locate(str(repo.path)))) as checkout:
        yield load_for_suites(checkout, "HEAD~"), load_revision(checkout, "HEAD~")


@pytest.mark.parametrize("kind", ["suite", "directive"])
def test_it_serves_the_same_names(revisions, kind):
    part, whole = revisions
    assert (part.names(kind), part.broken(kind)) == (whole.names(kind), whole.broken(kind))


@pytest.mark.parametrize("name", ["suite:sound", "directive:used", "directive:other"])
def test_it_has_the_same_documents(revisions, name):
    part, whole = revisions
    assert part.document(*name.split(":")) == whole.document(*name.split(":"))
