"""The files that tools leave behind, which are no part of anyone's work."""

import re

# `re` compiles them when they are first used, which most commands never do.
_LITTER = r"""(?x)(?:\A|/)(?:
        (?:__pycache__|__MACOSX|\.(?:pytest|mypy|ruff)_cache|\.ipynb_checkpoints)/
        | (?:\.DS_Store|\._[^/]+|Thumbs\.db|[Dd]esktop\.ini)\Z  # File managers
        | (?:\.[^/]+\.sw[a-p]|[^/]+~|\.\#[^/]+|\#[^/]+\#)\Z  # Vim and Emacs
        | (?:\.[^/]+\.kate-swp|\.~lock\.[^/]+\#|~\$[^/]+)\Z  # Kate and office suites
    )"""
_BY_PRODUCT = r"""(?x)(?:\A|/)(?:
        (?:node_modules|htmlcov|\.(?:venv|tox|nox|hypothesis|nyc_output)|[^/]+\.egg-info)/
        | (?:\.coverage(?:\.[^/]+)?|coverage\.xml|[^/]+\.(?:log|tmp|bak|orig|rej|pyc))\Z
    )"""


def is_litter(name: str) -> bool:
    """Return whether a file is a cache or a swap file, by its path from the folder in question."""
    return re.search(_LITTER, name) is not None


def is_by_product(name: str) -> bool:
    """Return whether an untracked file is litter, or the like of what a run of tests leaves."""
    return is_litter(name) or re.search(_BY_PRODUCT, name) is not None
