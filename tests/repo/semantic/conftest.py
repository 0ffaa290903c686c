import hashlib
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

MODEL = "Xenova/all-MiniLM-L6-v2"

_HUB_ERROR = re.compile(r"^(huggingface_hub|httpx\d?)\.", re.MULTILINE)
_DOWNLOAD = f"""
from syncd.effects.embeddings.files import download_model, find_model_files
download_model({MODEL!r})
print(find_model_files({MODEL!r}, ".").tokenizer)
"""


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """The real model, from one download that all of pytest's processes share."""
    for package in ("huggingface_hub", "onnxruntime", "tokenizers"):
        pytest.importorskip(package, reason="needs the extra `semantic`")
    environment = os.environ | {"HF_HOME": str(tmp_path_factory.getbasetemp().parent / "hub")}
    done = subprocess.run(
        [sys.executable, "-c", _DOWNLOAD], env=environment, capture_output=True, text=True
    )
    if done.returncode and _HUB_ERROR.search(done.stderr):
        pytest.skip(f"the hub did not give {MODEL}: {done.stderr.splitlines()[-1]}")
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip()).parent


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._send_head()

    def do_GET(self):
        self.wfile.write(self._send_head())

    def _send_head(self):
        self.server.requests.append(self.path)
        file = self.server.folder / self.path.partition("/resolve/main/")[2]
        exists = self.path.startswith("/test/mini/") and file.is_file()
        content = file.read_bytes() if exists else b""
        self.send_response(200 if exists else 404)
        if not exists:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(model_folder, tmp_path, monkeypatch):
    """A hub on loopback that has the model as test/mini, and an empty cache for new processes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder = model_folder
        server.requests = []
        for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-cache"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
