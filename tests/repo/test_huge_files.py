"""A file of 500 MB is refused by its size, with too little memory to load it."""

import json
import resource
import shutil
import subprocess
import sys
import zlib
from hashlib import sha1

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap works only on Linux")

SIZE = 500 * 2**20
MEMORY = 200 * 2**20
FILES = {
    ".syncd.yaml": {"format": 1, "include": ["AGENTS.md"]},
    "directives/linked.yaml": {"instructions_file": "notes.md"},
    "directives/skilled.yaml": {"skill": "skills/tidy"},
    "evals/big.yaml": {"cases_file": "cases.jsonl"},
}
HUGE = ("directives/huge.yaml", "notes.md", "skills/tidy/SKILL.md", "cases.jsonl", "AGENTS.md")
REFUSED = {
    "directives/huge.yaml",
    "directives/linked.yaml",
    "directives/skilled.yaml",
    "cases.jsonl",
    "AGENTS.md",
}
# The store takes libgit2 from the start if that is loaded.
BACKENDS = {"program": "", "libgit2": "import pygit2; "}


@pytest.fixture(scope="module")
def huge_blob(tmp_path_factory):
    """A loose object of zeros, and its id. It is made once, as that takes a second or two."""
    file = tmp_path_factory.mktemp("blob") / "object"
    digest = sha1()
    packer = zlib.compressobj(1)
    with file.open("wb") as stream:
        for chunk in [b"blob %d\0" % SIZE, *[bytes(2**20)] * (SIZE // 2**20)]:
            digest.update(chunk)
            stream.write(packer.compress(chunk))
        stream.write(packer.flush())
    return file, digest.hexdigest()


def stage_huge(repo, huge_blob, paths):
    file, blob = huge_blob
    folder = repo.path / ".git/objects" / blob[:2]
    folder.mkdir(exist_ok=True)
    shutil.copy(file, folder / blob[2:])
    for path in paths:
        repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")


def list_refused(repo, backend, *arguments):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))

    code = BACKENDS[backend] + "from syncd.cli.launch import main; main()"
    command = [sys.executable, "-c", code, "check", "--json", *arguments]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, preexec_fn=cap_memory)
    assert done.returncode == 1 and done.stdout, done
    diagnostics = json.loads(done.stdout)["diagnostics"]
    return {found["file"] for found in diagnostics if "larger than" in found["message"]}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(("huge", "refused"), [(HUGE, REFUSED), ([".syncd.yaml"], {".syncd.yaml"})])
def test_a_huge_blob_is_refused_unread(repo, huge_blob, backend, is_committed, huge, refused):
    repo.commit(FILES)
    stage_huge(repo, huge_blob, huge)
    arguments = ["--staged"]
    if is_committed:
        commit = repo.git("commit-tree", "-m", "Huge", repo.git("write-tree"))
        arguments = ["--rev", commit]

    assert list_refused(repo, backend, *arguments) == refused


@pytest.mark.parametrize(
    ("backend", "path"), [("program", "directives/huge.yaml"), ("libgit2", "cases.jsonl")]
)
def test_a_huge_file_on_disk_is_refused_unread(repo, backend, path):
    repo.commit(FILES)
    with (repo.path / path).open("wb") as stream:
        stream.truncate(SIZE)

    assert list_refused(repo, backend) == {path}
