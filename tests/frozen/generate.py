"""Plays `history.py` on `format-1/files/`, and rewrites the rest of `format-1/` with the outcome.

Run it as `python -m tests.frozen.generate`, and only until the release that the data stands for is
out.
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
from tests.frozen.history import SCENES
from tests.frozen.thawing import FROZEN, REFS, files_in, records_in, thaw
from tests.models import ModelServer
from tests.repos import PROJECT, Repo

_IDENTITY = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"


def record_types():
    """Return the types of record that this release can write, going by its schemas."""
    walks, others = (
        json.loads((PROJECT / f"schemas/{name}.schema.json").read_text())
        for name in ("record", "logbook")
    )
    headed = (
        name
        for name, schema in others["$defs"].items()
        if {"$ref": "#/$defs/header"} in schema.get("allOf", ())
    )
    return {*walks["properties"]["type"]["enum"], *headed}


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
    replies = {question: answers.reply(repo, question) for question in answers.QUESTIONS}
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
            f"If {made_by} was never released, put {__version__} in tests/frozen/format-1/RELEASE."
        )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        for name in [name for name in os.environ if name.startswith(("GIT_", "SYNCD_", "XDG_"))]:
            del os.environ[name]
        (scratch / ".gitconfig").write_text(_IDENTITY)
        os.environ.update(HOME=str(scratch), GIT_CONFIG_NOSYSTEM="1", SYNCD_DEBUG="1")
        freeze(play(scratch / "site"))
        expect(thaw(scratch / "thawed"))
    require_nothing_local(scratch)
    records = records_in(FROZEN / "records")
    missing = record_types() - {record["type"] for record in records}
    if missing:
        sys.exit(
            f"No record has the type {' or '.join(sorted(missing))}. "
            "Add a scene to tests/frozen/history.py."
        )
    print(f"Froze {len(records)} records in {FROZEN.relative_to(PROJECT)}.")


if __name__ == "__main__":
    main()
