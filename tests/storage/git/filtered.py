"""Repositories whose files go through a filter."""

import os

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
_ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


def scramble(repo, *patterns):
    """Have git store these files in rot13."""
    repo.git("config", "filter.rot13.clean", _ROT13)
    repo.git("config", "filter.rot13.smudge", _ROT13)
    repo.commit({".gitattributes": "".join(f"{pattern} filter=rot13\n" for pattern in patterns)})


def use_lfs(repo, needs, monkeypatch, *patterns):
    folder = os.path.dirname(needs("git-lfs"))
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + folder)
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", *patterns)
    repo.commit()
