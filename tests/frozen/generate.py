"""Plays the newest history on its repository's `files/`, and rewrites the rest with the outcome.

Run it as `python -m tests.frozen.generate`, and only until the release that the data stands for is
out. A later release gets a folder and a history of its own.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from syncd.base.version import __version__
from tests.frozen import answers
from tests.frozen.history_0_3 import SCENES
from tests.frozen.thawing import FROZEN_0_3 as FROZEN
from tests.frozen.thawing import REFS, files_in, records_in, thaw
from tests.models import ModelServer
from tests.repos import PROJECT, Repo

_IDENTITY = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"


def play(path):
    repo, server = Repo.create(path), ModelServer()
    shutil.copytree(FROZEN / "files", path, dirs_exist_ok=True)
    config = path / ".syncd.yaml"
    config.write_text(re.sub(r"http://127\.0\.0\.1:\d+/v1", server.url, config.read_text()))
    repo.commit()
    repo.syncd("trust", "--yes")
    try:
        for scene in SCENES:
            scene(repo)
    finally:
        server.close()
    return repo


def freeze(repo):
    for folder in (*REFS, "work", "expected"):
        shutil.rmtree(FROZEN / folder, ignore_errors=True)
        (FROZEN / folder).mkdir()
    for folder, ref in REFS.items():
        archive = subprocess.run(
            ["git", "archive", ref], cwd=repo.path, stdout=subprocess.PIPE, check=True
        ).stdout
        subprocess.run(["tar", "-x", "-C", FROZEN / folder], input=archive, check=True)
    shutil.copytree(repo.path / "site", FROZEN / "work/site")
    shutil.copy(repo.path / ".syncd.yaml", FROZEN / "files")


def expect(repo):
    tables = answers.columns(repo)
    rows = {table: answers.rows(repo, table, columns) for table, columns in tables.items()}
    replies = {question: answers.reply(repo, question) for question in answers.QUESTIONS_0_3}
    for name, answer in (("rows", rows), ("replies", replies)):
        text = json.dumps(answer, indent=1, ensure_ascii=False) + "\n"
        (FROZEN / f"expected/{name}.json").write_text(text, "utf-8")


def require_nothing_local(scratch):
    """Exit if the data names a folder of this machine, or the machine itself."""
    folders = (tempfile.gettempdir(), scratch, PROJECT, sys.prefix)
    patterns = [re.escape(f"{folder}/") for folder in folders]
    patterns.append(rf"\b{re.escape(socket.gethostname())}\b")
    for name, file in files_in(FROZEN).items():
        found = re.search("|".join(patterns), file.read_text("utf-8"))
        if found:
            sys.exit(f"{name} holds `{found[0]}`, which belongs to this machine. Do not commit it.")


def main():
    made_by = (FROZEN / "RELEASE").read_text().strip()
    if made_by != __version__:
        sys.exit(
            f"This data stands for release {made_by}, and {__version__} must read it as it is. "
            f"If {made_by} was never released, put {__version__} in its RELEASE."
        )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        for name in set(os.environ) - {"PATH", "LANG"}:
            del os.environ[name]
        (scratch / ".gitconfig").write_text(_IDENTITY)
        os.environ.update(HOME=str(scratch), GIT_CONFIG_NOSYSTEM="1", SYNCD_DEBUG="1")
        os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        freeze(play(scratch / "site"))
        expect(thaw(scratch / "thawed", FROZEN))
    require_nothing_local(scratch)
    records = records_in(FROZEN / "records")
    print(f"Froze {len(records)} records in {FROZEN.relative_to(PROJECT)}.")


if __name__ == "__main__":
    main()
