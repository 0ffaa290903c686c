"""Measures how near each definition is to a request, with the model that `.syncd.yaml` names."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy

from syncd.base.waits import announce_wait
from syncd.base.wording import counted
from syncd.effects.embeddings.files import ModelUnavailable, describe_download, find_model_files
from syncd.effects.embeddings.model import Model, Vector, load_model
from syncd.repo.checkout import Checkout
from syncd.repo.semantic import worker
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.search import Scores
from syncd.storage.index.definitions.summaries import read_summaries, read_version
from syncd.storage.index.vectors import open_vectors

# Embedding takes about a second for each hundred texts.
_MOST_TO_EMBED_UNANNOUNCED = 50
_MOST_TO_EMBED_HERE = 1_000  # More is left to the worker.
# With what is then embedded here, each stays under the minute that clients allow a tool.
_DOWNLOAD_PATIENCE_SECONDS = 40
_EMBEDDING_PATIENCE_SECONDS = 15


@dataclass
class _Embedded:
    """The vectors of one version of the definitions, kept between searches."""

    version: tuple[str, str] | None = None
    ids: list[int] = field(default_factory=list)
    matrix: Vector = field(default_factory=lambda: numpy.empty(0, numpy.float32))
    vectors: dict[str, bytes] = field(default_factory=dict)  # By text.


def measure_similarity(checkout: Checkout, database: Database, name: str, request: str) -> Scores:
    """Return each definition's cosine, or none for a request that the model cannot read.

    Raises ModelUnavailable, also while the model or the vectors are on their way.
    """
    model = _get_model(checkout, name)
    if not model.can_read(request):
        return {}
    embedded = checkout.cache(_Embedded)
    version = (model.identity, read_version(database))
    if embedded.version != version:
        summaries = read_summaries(database)
        is_same_model = embedded.version is not None and embedded.version[0] == model.identity
        known = embedded.vectors if is_same_model else {}
        vectors = _get_vectors(checkout, name, model, set(summaries.values()), known)
        cells = b"".join(vectors[summary] for summary in summaries.values())
        embedded.matrix = numpy.frombuffer(cells, numpy.float32)
        embedded.ids = list(summaries)
        embedded.vectors = vectors
        embedded.version = version

    wanted = model.embed(request)
    # Not `@`, whose threads are slow to meet on a busy machine.
    cosines = numpy.einsum("ij,j->i", embedded.matrix.reshape(-1, len(wanted)), wanted)
    return dict(zip(embedded.ids, cosines.tolist(), strict=True))


def _get_model(checkout: Checkout, name: str) -> Model:
    files = find_model_files(name, checkout.location.top)
    if files is None:
        _call_worker(checkout, name, [], describe_download(name), _DOWNLOAD_PATIENCE_SECONDS)
        files = find_model_files(name, checkout.location.top)
    if files is None:
        raise ModelUnavailable("it is being downloaded in the background")
    return load_model(files)


def _get_vectors(
    checkout: Checkout, name: str, model: Model, texts: set[str], known: dict[str, bytes]
) -> dict[str, bytes]:
    vectors = {text: known[text] for text in texts & known.keys()}
    with open_vectors(checkout.location, model.identity) as stored:
        vectors |= stored.load(texts - vectors.keys(), model.vector_bytes)
        missing = texts - vectors.keys()
        if missing:
            stored.prune_if_large(texts)
        notice = f"embedding {counted(len(missing), 'definition')} with {name}, once"
        if _MOST_TO_EMBED_UNANNOUNCED < len(missing) <= _MOST_TO_EMBED_HERE:
            _announce(checkout, notice)
        if len(missing) > _MOST_TO_EMBED_HERE:
            _call_worker(checkout, name, missing, notice, _EMBEDDING_PATIENCE_SECONDS)
            vectors |= stored.load(missing, model.vector_bytes)
            missing -= vectors.keys()
        if len(missing) > _MOST_TO_EMBED_HERE:
            progress = f"{len(vectors):,} of {len(texts):,}"
            raise ModelUnavailable(f"it has embedded {progress}, and goes on in the background")
        if missing:
            new_vectors = {text: model.embed(text).tobytes() for text in missing}
            stored.save(new_vectors)
            vectors |= new_vectors
    return vectors


def _call_worker(
    checkout: Checkout, name: str, texts: Collection[str], notice: str, patience: float
) -> None:
    """Have a worker prepare the model and `texts`. Only the search that starts it waits for it."""
    location = checkout.location
    if worker.is_running(location):
        return
    worker.require_no_recent_failure(location, name)
    _announce(checkout, notice)
    worker.run_worker(location, name, list(texts), patience)
    if not worker.is_running(location):
        worker.require_no_recent_failure(location, name)


def _announce(checkout: Checkout, notice: str) -> None:
    announce_wait(notice)
    checkout.warn(notice)
