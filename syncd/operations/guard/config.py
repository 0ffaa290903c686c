"""Keeps the guard from denying anything while the settings are broken."""

import os

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.formats.problems import has_error
from syncd.repo.checkout import Checkout


def require_sound(checkout: Checkout) -> None:
    """Refuse if the work tree's .syncd.yaml has errors. An agent must be free to mend it."""
    _, problems = read_config(files.read(os.path.join(checkout.location.top, CONFIG_FILE)) or b"")
    if has_error(problems):
        raise Refusal(Code.BROKEN_CONFIG, f"{CONFIG_FILE} has errors", Hint(Run("check")))
