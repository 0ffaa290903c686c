"""The requests that the server answers."""

from syncd.lsp import fixes
from syncd.lsp.assist import features as assist
from syncd.lsp.feature import Feature
from syncd.lsp.navigation import places, rename

FEATURES: list[Feature] = [
    *assist.FEATURES,
    *places.FEATURES,
    *rename.FEATURES,
    *fixes.FEATURES,
]
