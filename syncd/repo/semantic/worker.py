"""Downloads a model and embeds many texts, in a process that outlives the search that needs them.

A clone has one worker at a time. A failure is remembered, so that not every search tries again.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

from filelock import Timeout

from syncd.base import files
from syncd.base.location import Location
from syncd.base.locks import is_held, make_lock
from syncd.base.wording import one_line
from syncd.effects.embeddings.files import ModelUnavailable, download_model, find_model_files
from syncd.effects.embeddings.model import load_model
from syncd.storage.git.program import git_environment
from syncd.storage.index.vectors import open_vectors

_RETRY_SECONDS = 3600
_LOCK_SECONDS = 1  # A search holds the lock for a moment, to see whether it is free.
_BATCH_SIZE = 100
_LONGEST_REASON = 200


def is_running(location: Location) -> bool:
    return is_held(_name_lock_file(location))


def require_no_recent_failure(location: Location, name: str) -> None:
    file = _name_failure_file(location)
    failed_name, _, reason = (files.read(file) or b"").decode(errors="replace").partition("\n")
    with suppress(FileNotFoundError):
        if failed_name == name and abs(time.time() - os.path.getmtime(file)) < _RETRY_SECONDS:
            raise ModelUnavailable(f"{reason}; to try again within the hour, remove {file}")


def run_worker(location: Location, name: str, texts: list[str], patience: float) -> None:
    """Start a worker, and wait up to `patience` seconds for it."""
    with tempfile.TemporaryFile("w+") as job:
        json.dump([location, name, texts], job)
        job.seek(0)
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            cwd=location.common_dir,
            env=git_environment(),
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    # The thread also clears away a worker that ends later, in a server that is still running.
    waiter = threading.Thread(target=worker.wait, daemon=True)
    waiter.start()
    waiter.join(patience)


def _work(location: Location, name: str, texts: list[str]) -> None:
    # This stays if the process is killed, as by a model that is too large for the memory.
    _note_failure(location, name, "the process that prepares it was cut short")
    try:
        if find_model_files(name, location.top) is None:
            _download(name)
        _embed(location, name, texts)
    except Exception as error:
        if os.path.isdir(location.common_dir):
            _note_failure(location, name, str(error))
    else:
        os.unlink(_name_failure_file(location))


def _download(name: str) -> None:
    try:
        download_model(name)
    except Exception as error:  # Those of the hub, of its HTTP client, and of the disk.
        reason = one_line(str(error), _LONGEST_REASON)
        raise ModelUnavailable(f"it could not be downloaded ({reason})") from error


def _embed(location: Location, name: str, texts: list[str]) -> None:
    model_files = find_model_files(name, location.top)
    if model_files is None:
        raise ModelUnavailable("its files are not in the hub's cache")
    model = load_model(model_files)
    with open_vectors(location, model.identity) as vectors:
        missing = sorted(set(texts) - vectors.load(texts, model.vector_bytes).keys())
        for start in range(0, len(missing), _BATCH_SIZE):
            if not os.path.isdir(location.common_dir):
                return
            batch = missing[start : start + _BATCH_SIZE]
            vectors.save({text: model.embed(text).tobytes() for text in batch})


def _note_failure(location: Location, name: str, reason: str) -> None:
    files.replace(_name_failure_file(location), f"{name}\n{reason}".encode(errors="replace"))


def _name_failure_file(location: Location) -> str:
    return location.clone_path("embeddings.failed")


def _name_lock_file(location: Location) -> str:
    return location.clone_path("embeddings.lock")


def _main() -> None:
    folders, name, texts = json.load(sys.stdin)
    location = Location(*folders)
    with suppress(Timeout), make_lock(_name_lock_file(location)).acquire(timeout=_LOCK_SECONDS):
        _work(location, name, texts)


if __name__ == "__main__":
    _main()
