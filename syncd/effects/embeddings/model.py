"""Runs an embedding model in the ONNX format, on the CPU."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy
from numpy.typing import NDArray

from syncd.base.wording import one_line
from syncd.effects.embeddings.files import ModelFiles, ModelUnavailable

Vector = NDArray[numpy.float32]

_MOST_TOKENS = 128
_MOST_CHARACTERS = 2_000
# With this many tokens for each letter, a text is being spelt out and not read.
_SPELLING_RATE = 0.85
_LONGEST_REASON = 200
_ONLY_FATAL_LOGS = 4

_loading = threading.Lock()


class Model:
    """A loaded model, which threads may share."""

    def __init__(self, files: ModelFiles) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_LOGS
        self._session = onnxruntime.InferenceSession(
            files.weights, options, providers=["CPUExecutionProvider"]
        )
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._files = files
        self._pools_first_token = _pools_first_token(files)
        self.identity = _hash_files(files)
        self.vector_bytes = self.embed("syncd").nbytes

    def embed(self, text: str) -> Vector:
        """Return a vector of length 1.

        Texts go one at a time, since in a batch a quantized model's vectors depend on each other.
        """
        with _blaming(self._files):
            ids = numpy.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], numpy.int64)
            known_inputs = {
                "input_ids": ids,
                "attention_mask": numpy.ones_like(ids),
                "token_type_ids": numpy.zeros_like(ids),
            }
            inputs = {node.name: known_inputs[node.name] for node in self._session.get_inputs()}
            names = [node.name for node in self._session.get_outputs()]
            name = "sentence_embedding" if "sentence_embedding" in names else names[0]
            ((output,),) = self._session.run([name], inputs)
            if output.ndim == 2:
                output = output[0] if self._pools_first_token else output.mean(axis=0)
            vector: Vector = (output / (numpy.linalg.norm(output) or 1)).astype(numpy.float32)
            return vector

    def can_read(self, text: str) -> bool:
        """Return whether the model has words for most of a text. If not, its vector is noise."""
        text = text[:_MOST_CHARACTERS]
        with _blaming(self._files):
            encoding = self._tokenizer.encode(text, add_special_tokens=False, truncation=None)
            # A token that the model does not know is a special one, and is dropped here.
            known = self._tokenizer.decode_tokens(encoding, skip_special_tokens=True)
        words = [token for token in known if _count_letters(token)]
        letters = _count_letters(text)
        is_mostly_known = 2 * sum(map(_count_letters, words)) > letters
        return is_mostly_known and len(words) < _SPELLING_RATE * letters


def load_model(files: ModelFiles) -> Model:
    """Return the model in `files`. It stays loaded for as long as they do not change."""
    with _loading, _blaming(files):
        stats = [os.stat(file) for file in files.paths]
        return _load_model(files, tuple((stat.st_size, stat.st_mtime_ns) for stat in stats))


@lru_cache(maxsize=2)
def _load_model(files: ModelFiles, _version: object) -> Model:
    return Model(files)


@contextmanager
def _blaming(files: ModelFiles) -> Iterator[None]:
    try:
        yield
    except (ModelUnavailable, ImportError):
        raise
    except Exception as error:  # The errors of onnxruntime have no narrower base.
        reason = one_line(str(error), _LONGEST_REASON)
        raise ModelUnavailable(
            f"its files are damaged, or are not an embedding model ({reason}); {files.remedy}"
        ) from error


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _pools_first_token(files: ModelFiles) -> bool:
    if files.pooling is None:
        return False
    with open(files.pooling, "rb") as stream:
        return bool(json.load(stream).get("pooling_mode_cls_token"))


def _hash_files(files: ModelFiles) -> str:
    total = hashlib.sha256()
    for file in files.paths:
        with open(file, "rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()
