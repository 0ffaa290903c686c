"""The files that tools leave behind, which are no part of anyone's work."""

import re

_LITTER = re.compile(
    r"""(?:\A|/)(?:
        (?:__pycache__|__MACOSX|\.(?:pytest|mypy|ruff)_cache|\.ipynb_checkpoints)/
        | (?:\.DS_Store|\._[^/]+|Thumbs\.db|[Dd]esktop\.ini)\Z  # File managers
        | (?:\.[^/]+\.sw[a-p]|[^/]+~|\.\#[^/]+|\#[^/]+\#)\Z  # Vim and Emacs
        | (?:\.[^/]+\.kate-swp|\.~lock\.[^/]+\#|~\$[^/]+)\Z  # Kate and office suites
    )""",
    re.VERBOSE,
)


def is_litter(name: str) -> bool:
    """Return whether a file is a cache or a swap file, by its path from the folder in question."""
    return _LITTER.search(name) is not None
