from contextlib import closing

from syncd.base.location import locate
from syncd.repo.checkout import Checkout


def call(operation, repo, *arguments):
    """Call a function that takes a checkout first."""
    with closing(Checkout(locate(str(repo.path)))) as checkout:
        return operation(checkout, *arguments)
