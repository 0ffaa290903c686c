"""A long history of records, copied from one real walk."""

import json
import subprocess
import time

from syncd.storage.records.layout import RECORDS, record_file
from tests.benchmarks.library import STEPS_PER_PATH, directive_name, path_name

WALKS_PER_PROJECT = 5
_FIRST_SECOND, _SECONDS_APART = 1_700_000_000, 30


def add_records(repo, count):
    """Each walk is one commit. All of it is then packed, as in a clone."""
    repo.syncd("start", path_name(0), "--set", "job=0", "--project", "model")
    for number in range(STEPS_PER_PATH):
        repo.syncd(
            "done",
            directive_name(number),
            "--project",
            "model",
            "--note",
            "Went as the instructions say.",
        )
    walk = [
        json.loads(body)
        for body in repo.column(
            "select body from records order by json_extract(body, '$.sequence')"
        )
    ]
    commits = (_commit(walk, number) for number in range(count // len(walk)))
    stream = f"reset {RECORDS.ref}\nfrom {repo.git('rev-parse', RECORDS.ref)}\n" + "".join(commits)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.path, input=stream.encode(), check=True
    )
    repo.git("repack", "-adfq")


def _commit(walk, number):
    project, turn = divmod(number, WALKS_PER_PROJECT)
    first = number * len(walk)
    parts = [
        f"commit {RECORDS.ref}\n"
        f"committer Bench <bench@example.invalid> {_FIRST_SECOND} +0000\ndata 0\n"
    ]
    for place, model in enumerate(walk):
        at = first + place
        stamp = time.strftime(
            "%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(_FIRST_SECOND + at * _SECONDS_APART)
        )
        record = model | {
            "id": _id(at),
            "time": stamp,
            "project": f"project-{project}",
            "previous": _id(at - 1) if turn or place else None,
            "sequence": turn * len(walk) + place + 1,
            "walk": model["walk"]
            | {"id": _id(first), "visit": model["walk"]["visit"] and _id(at)[-10:]},
        }
        record |= {"visit": _id(at - 1)[-10:]} if "visit" in model else {}
        text = json.dumps(record, indent=1) + "\n"
        parts.append(
            f"M 100644 inline {record_file(record['id'], stamp)}\ndata {len(text)}\n{text}"
        )
    return "".join(parts)


def _id(number):
    return f"{number:010}{number * 0x9E3779B97F4A7C15 % 2**64:016x}"
