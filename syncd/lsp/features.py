"""The requests that the server answers."""

from syncd.lsp.feature import Feature

FEATURES: list[Feature] = []
