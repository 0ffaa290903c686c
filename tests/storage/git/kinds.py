"""Each kind of repository that people have.

A function in KINDS is given an empty folder, and returns the worktree to work in.
"""

import os
import subprocess
from pathlib import Path

from tests.repos import Repo

APPLICATION = {
    "README.md": "An application\n",
    "src/main.py": "print()\n",
    "other/notes.txt": "Notes\n",
}
KINDS = {}


def kind(make):
    KINDS[make.__name__] = make
    return make


def make_application(folder, *options, name="repo"):
    repo = Repo.create(folder / name, *options)
    repo.commit({"README.md": "To do\n"})
    repo.commit(APPLICATION)
    return repo


def make_remote(repo, name="remote.git"):
    """Make a bare copy that allows partial clones."""
    remote = repo.clone(name, "--bare")
    remote.git("config", "uploadpack.allowFilter", "true")
    return remote


def make_clone(folder, *options):
    return make_remote(make_application(folder, name="seed")).clone("repo", *options)


def make_clone_with_settings(folder, settings):
    repo = make_clone(folder)
    for name, value in settings.items():
        repo.git("config", name, value)
    return repo


def hide_application(repo, *options):
    kept = (".syncd", ".vscode", "directives", "paths", "evals", "texts")
    repo.git("sparse-checkout", "set", *options, *kept)
    assert not (repo.path / "src").exists()
    return repo


@kind
def sha256(folder):
    return make_application(folder, "--object-format=sha256")


@kind
def reftable(folder):
    return make_application(folder, "--ref-format=reftable")


@kind
def reftable_sha256_worktree(folder):
    repo = make_application(folder, "--ref-format=reftable", "--object-format=sha256")
    return repo.worktree("linked")


@kind
def shallow(folder):
    return make_clone(folder, "--depth=1")


@kind
def blobless(folder):
    return make_clone(folder, "--filter=blob:none")


@kind
def treeless(folder):
    return make_clone(folder, "--filter=tree:0")


@kind
def sparse(folder):
    return hide_application(make_clone(folder), "--no-sparse-index")


@kind
def sparse_index(folder):
    return hide_application(make_clone(folder, "--filter=blob:none", "--sparse"), "--sparse-index")


@kind
def split_index(folder):
    repo = make_clone_with_settings(folder, {"core.splitIndex": "true"})
    repo.git("update-index", "--split-index")
    return repo


@kind
def superproject(folder):
    repo = make_application(folder)
    library = make_remote(make_application(folder, name="l"), "l.git")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path)
    repo.commit()
    repo.git("config", "submodule.recurse", "true")
    repo.write({"l/README.md": "An edit in the submodule\n"})
    return repo


@kind
def submodule(folder):
    return Repo(superproject(folder).path / "l")


@kind
def worktree_of_bare(folder):
    bare = make_remote(make_application(folder, name="seed")).clone("bare.git", "--bare")
    bare.worktree("other")
    return bare.worktree("repo")


@kind
def no_commit(folder):
    return Repo.create(folder / "repo")


@kind
def detached(folder):
    repo = make_clone(folder)
    repo.git("checkout", "-q", "--detach")
    return repo


@kind
def no_identity(folder):
    repo = make_clone_with_settings(folder, {"user.useConfigOnly": "true"})
    repo.git("config", "--global", "--remove-section", "user")
    return repo


@kind
def signed_commits(folder):
    key = folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    settings = {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": key,
        "log.showSignature": "true",
    }
    return make_clone_with_settings(folder, settings)


@kind
def hooks_path(folder):
    return make_clone_with_settings(folder, {"core.hooksPath": folder / "shared hooks"})


@kind
def hooks_path_with_new_git(folder):
    return hooks_path(folder)


@kind
def autocrlf(folder):
    Repo(Path(os.environ["HOME"])).git("config", "--global", "core.autocrlf", "true")
    return make_clone(folder)


@kind
def odd_path(folder):
    return make_application(folder, name="mon dépôt/日本語 'x' $y")
