"""Finds a model's files in a folder or in the hub's cache, and downloads them.

Only weights and JSON are read. No code comes with a model.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
# The first that exists is used. Quantized weights are a quarter of the size, and faster.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PROBE_SECONDS = 8
_NAME_ON_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class ModelUnavailable(Exception):
    """The model cannot be used now. The message says why, and what to do."""


class ModelFiles(NamedTuple):
    tokenizer: str
    weights: str
    pooling: str | None

    @property
    def paths(self) -> list[str]:
        return [path for path in self if path]

    @property
    def remedy(self) -> str:
        """What to do if they are damaged."""
        folder = Path(self.tokenizer).parent
        if folder.parent.name == "snapshots":  # As in the hub's cache.
            return f"remove {folder.parent.parent}, and it is downloaded again"
        return f"replace those in {folder}"


def find_model_files(name: str, top: str) -> ModelFiles | None:
    """Return a model's files, or None if they have yet to be downloaded. This uses no network."""
    folder = os.path.normpath(os.path.join(top, os.path.expanduser(name)))
    if os.path.isdir(folder):
        return _find_in_folder(folder)
    if not _NAME_ON_HUB.fullmatch(name):
        raise ModelUnavailable(
            f"there is no folder {folder}; "
            "set `search.embeddings` to a folder, or to OWNER/NAME on the hub"
        )

    from huggingface_hub import try_to_load_from_cache

    try:
        return _collect_files(lambda file: try_to_load_from_cache(name, file))
    except ValueError as error:
        raise ModelUnavailable(f"the hub takes no such name: {error}") from error


def describe_download(name: str) -> str:
    from urllib.parse import urlsplit

    from huggingface_hub import constants

    # Only the host, as the URL of a mirror may hold a password.
    host = urlsplit(constants.ENDPOINT).hostname
    return f"downloading the model {name} from {host} to {constants.HF_HUB_CACHE}, once"


def download_model(name: str) -> None:
    """Put a model in the hub's cache. The weights come last, so with them it is whole."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    # Without a network this fails at once, where a download would try for half a minute.
    get_hf_file_metadata(hf_hub_url(name, _TOKENIZER), timeout=_PROBE_SECONDS)
    hf_hub_download(name, _TOKENIZER)
    with suppress(EntryNotFoundError):
        hf_hub_download(name, _POOLING)
    for file in _WEIGHTS:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, file)
            return
    raise ModelUnavailable(f"the hub gave no {_WEIGHTS[1]}; name a model in the ONNX format")


def _find_in_folder(folder: str) -> ModelFiles:
    files = _collect_files(lambda file: os.path.join(folder, file))
    if files is None:
        raise ModelUnavailable(f"{folder} needs both {_TOKENIZER} and {_WEIGHTS[-1]}")
    return files


def _collect_files(locate: Callable[[str], object]) -> ModelFiles | None:
    def find_first(*candidates: str) -> str | None:
        for path in map(locate, candidates):
            if isinstance(path, str) and os.path.isfile(path):
                return path
        return None

    tokenizer = find_first(_TOKENIZER)
    weights = find_first(*_WEIGHTS)
    if tokenizer is None or weights is None:
        return None
    return ModelFiles(tokenizer, weights, find_first(_POOLING))
