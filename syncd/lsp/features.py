"""The requests that the server answers."""

from syncd.lsp import fixes
from syncd.lsp.feature import Feature
from syncd.lsp.navigation import places, rename

FEATURES: list[Feature] = [
    *places.FEATURES,
    *rename.FEATURES,
    *fixes.FEATURES,
]
