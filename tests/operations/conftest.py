import pytest


@pytest.fixture
def library(repo):
    """A repository with a few directives, a helper that shares a name with one, and a path."""
    files = {
        "directives/deploy.yaml": """
            description: Ship it
            keywords: [go live, C++]
            instructions: Run the tests
        """,
        "directives/review.yaml": """
            description: Read before we go live, and live with it
            helpers: [deploy]
        """,
        "directives/translate.yaml": "description: 请翻译文档\n",
        "directives/helpers/deploy.yaml": """
            description: Calls the platform
            parameters: [{name: app}, {name: replicas, type: integer, default: 2}]
            return_type: boolean
        """,
        "paths/release.yaml": "description: Out the door\nsteps: [review, deploy]\n",
    }
    repo.commit(files, "Add the library")
    return repo


@pytest.fixture
def reviewed(library):
    """The library, where the project v2 has done the first step of its path."""
    library.syncd("start", "--project", "v2")
    library.syncd("done", "review", "--project", "v2")
    return library
