"""Puts the definitions in order for a request: exact names, then words and meaning together."""

from collections.abc import Collection

from syncd.repo.checkout import Checkout
from syncd.storage.index.definitions import search
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.definitions.search import Scores

# Words add at most this to a cosine, and half of it where their best score is `_FAIR_SCORE`.
# So meaning decides when words match weakly. tests/benchmarks/search.py measures both.
_WORD_WEIGHT = 0.5
_FAIR_SCORE = 20
# Below this, a definition that has none of the words is no match.
_LEAST_COSINE = 0.25
# This is more than words and meaning can make up for.
_EXACT_WEIGHT = 10


def score_definitions(
    checkout: Checkout, definitions: Definitions, request: str, among: Collection[int] | None
) -> Scores:
    """Score all that matches a request, of the definitions `among` if those are given."""
    database = definitions.database
    by_words = _keep(search.score_words(database, request, among), among)
    if not by_words:
        by_words = _keep(search.score_inside_words(database, request), among)
    cosines = _measure_meaning(checkout, definitions, request)

    scores = {row_id: cosine for row_id, cosine in cosines.items() if cosine >= _LEAST_COSINE}
    scale = _WORD_WEIGHT / (max(by_words.values(), default=0) + _FAIR_SCORE)
    for row_id, score in by_words.items():
        scores[row_id] = cosines.get(row_id, 0) + scale * score
    for row_id, exactness in search.score_exact(database, request).items():
        scores[row_id] = scores.get(row_id, 0) + _EXACT_WEIGHT * exactness
    return _keep(scores, among)


def _keep(scores: Scores, among: Collection[int] | None) -> Scores:
    if among is None:
        return scores
    return {row_id: score for row_id, score in scores.items() if row_id in among}


def _measure_meaning(checkout: Checkout, definitions: Definitions, request: str) -> Scores:
    """Return the cosines, or none where there is no model to be had."""
    name = (definitions.config or {}).get("search", {}).get("embeddings")
    if name is None:
        return {}
    from syncd.effects.embeddings.files import ModelUnavailable

    try:
        from syncd.repo.semantic.similarity import measure_similarity

        return measure_similarity(checkout, definitions.database, name, request)
    except ImportError as error:
        reason = f"{error}; install syncd with its extra, as syncd[semantic]"
    except (ModelUnavailable, OSError) as error:
        reason = str(error)
    checkout.warn(f"ranked by words alone, without the model {name}: {reason}")
    return {}
