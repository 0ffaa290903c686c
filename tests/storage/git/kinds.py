"""Ways to make each kind of repository. Each is given an empty folder, and returns the worktree to work in."""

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


def seeded(folder, *options, name="repo"):
    repo = Repo.create(folder / name, *options)
    repo.commit({"README.md": "To do\n"})
    repo.commit(APPLICATION)
    return repo


def served(repo, name="remote.git"):
    """A bare copy that partial clones can be made of."""
    remote = repo.clone(name, "--bare")
    remote.git("config", "uploadpack.allowFilter", "true")
    return remote


def cloned(folder, *options):
    return served(seeded(folder, name="seed")).clone("repo", *options)


def configured(folder, **settings):
    repo = cloned(folder)
    for name, value in settings.items():
        repo.git("config", name.replace("_", "."), value)
    return repo


def in_cone(repo, *options):
    repo.git(
        "sparse-checkout",
        "set",
        *options,
        ".syncd",
        ".vscode",
        "directives",
        "paths",
        "evals",
        "texts",
    )
    assert not (repo.path / "src").exists()
    return repo


@kind
def sha256(folder):
    return seeded(folder, "--object-format=sha256")


@kind
def reftable(folder):
    return seeded(folder, "--ref-format=reftable")


@kind
def reftable_sha256_worktree(folder):
    return seeded(folder, "--ref-format=reftable", "--object-format=sha256").worktree("linked")


@kind
def shallow(folder):
    return cloned(folder, "--depth=1")


@kind
def blobless(folder):
    return cloned(folder, "--filter=blob:none")


@kind
def treeless(folder):
    return cloned(folder, "--filter=tree:0")


@kind
def sparse(folder):
    return in_cone(cloned(folder), "--no-sparse-index")


@kind
def sparse_index(folder):
    return in_cone(cloned(folder, "--filter=blob:none", "--sparse"), "--sparse-index")


@kind
def split_index(folder):
    repo = configured(folder, core_splitIndex="true")
    repo.git("update-index", "--split-index")
    return repo


@kind
def superproject(folder):
    repo = seeded(folder)
    repo.git(
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        served(seeded(folder, name="l"), "l.git").path,
    )
    repo.commit()
    repo.git("config", "submodule.recurse", "true")
    repo.write({"l/README.md": "An edit in the submodule\n"})
    return repo


@kind
def submodule(folder):
    return Repo(superproject(folder).path / "l")


@kind
def worktree_of_bare(folder):
    bare = served(seeded(folder, name="seed")).clone("bare.git", "--bare")
    bare.worktree("other")
    return bare.worktree("repo")


@kind
def no_commit(folder):
    return Repo.create(folder / "repo")


@kind
def detached(folder):
    repo = cloned(folder)
    repo.git("checkout", "-q", "--detach")
    return repo


@kind
def no_identity(folder):
    repo = configured(folder, user_useConfigOnly="true")
    repo.git("config", "--global", "--remove-section", "user")
    return repo


@kind
def signing(folder):
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True
    )
    return configured(
        folder,
        commit_gpgsign="true",
        gpg_format="ssh",
        user_signingkey=folder / "key",
        log_showSignature="true",
    )


@kind
def hooks_path(folder):
    return configured(folder, core_hooksPath=folder / "shared hooks")


@kind
def hooks_path_with_new_git(folder):
    return hooks_path(folder)


@kind
def autocrlf(folder):
    Repo(Path(os.environ["HOME"])).git("config", "--global", "core.autocrlf", "true")
    return cloned(folder)


@kind
def odd_path(folder):
    return seeded(folder, name="mon dépôt/日本語 'x' $y")
