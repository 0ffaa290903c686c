"""Keeps the vector of each text that a model has embedded, for all commits and worktrees."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from syncd.base.canonical import digest
from syncd.base.location import Location
from syncd.storage.index import errors
from syncd.storage.index.database import AMONG, Database, Schema, Table

_SCHEMA = Schema({"vectors": Table("key vector:BLOB")})
_SPARE_ROWS = 5_000


class Vectors:
    """The vectors of one model, by their text."""

    def __init__(self, database: Database, model: str) -> None:
        self._database = database
        self._model = model

    def load(self, texts: Collection[str], size: int) -> dict[str, bytes]:
        """Return the vectors that are kept for `texts`, and have `size` bytes as they should."""
        texts_by_key = {self._make_key(text): text for text in texts}
        sql = f"SELECT key, vector FROM vectors WHERE key {AMONG}"
        rows = self._database.rows(sql, json.dumps(list(texts_by_key)))
        return {
            texts_by_key[key]: vector
            for key, vector in rows
            if isinstance(vector, bytes) and len(vector) == size
        }

    def save(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(self._make_key(text), vector) for text, vector in vectors.items()]
        with self._database.writing():
            self._database.insert_cells("vectors", rows)

    def prune_if_large(self, texts_in_use: Collection[str]) -> None:
        count = self._database.value("SELECT count(*) FROM vectors")
        if count > 2 * len(texts_in_use) + _SPARE_ROWS:
            keys = json.dumps([self._make_key(text) for text in texts_in_use])
            with self._database.writing():
                self._database.run(f"DELETE FROM vectors WHERE key NOT {AMONG}", keys)

    def _make_key(self, text: str) -> str:
        return digest(f"{self._model} {text}".encode())


@contextmanager
def open_vectors(location: Location, model: str) -> Iterator[Vectors]:
    """Open the clone's vectors. Raises OSError if they cannot be used, as they are optional."""
    database = Database(location.clone_path("index"), "vectors", _SCHEMA)
    try:
        database.open()
        yield Vectors(database, model)
    except Exception as error:
        if errors.is_damage(error):
            database.discard()
            raise OSError(
                "its vectors were damaged, and the next search makes them again"
            ) from error
        if errors.is_database_error(error):
            raise OSError(f"its vectors cannot be stored ({error})") from error
        raise
    finally:
        database.close()
