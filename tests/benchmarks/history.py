"""A long history of records, copied from one real walk."""

import json
import subprocess
import time

from syncd.storage.records.layout import RECORDS, record_file
from tests.benchmarks.library import STEPS_PER_PATH, directive_name, path_name

WALKS_PER_PROJECT = 5
_FIRST_SECOND, _SECONDS_APART = 1_700_000_000, 30
_COMMIT = (
    f"commit {RECORDS.ref}\ncommitter Bench <bench@example.invalid> {_FIRST_SECOND} +0000\ndata 0\n"
)


def add_records(repo, count):
    """Each walk is one commit. All of it is then packed, as in a clone."""
    import_walks(repo, count, walks_per_commit=1)
    repo.git("repack", "-adfq")


def import_walks(repo, count, walks_per_commit):
    """Add about `count` records, as one pack."""
    templates = [_make_template(record) for record in _record_walk(repo)]
    tip = repo.git("rev-parse", RECORDS.ref)
    command = ["git", "-c", "pack.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo.path, stdin=subprocess.PIPE, text=True) as git:
        git.stdin.write(f"reset {RECORDS.ref}\nfrom {tip}\n")
        for number in range(count // len(templates)):
            if number % walks_per_commit == 0:
                git.stdin.write(_COMMIT)
            git.stdin.write("".join(_copy_walk(templates, number)))
    assert git.returncode == 0


def _record_walk(repo):
    repo.syncd("start", path_name(0), "--set", "job=0", "--project", "model")
    for number in range(STEPS_PER_PATH):
        note = "Went as the instructions say."
        repo.syncd("done", directive_name(number), "--project", "model", "--note", note)
    bodies = repo.column("select body from records order by json_extract(body, '$.sequence')")
    return [json.loads(body) for body in bodies]


def _make_template(record):
    """The record's text, with a gap for what differs in each copy. `json` is too slow for that."""
    walk = record["walk"]
    gaps = {
        "id": "%(id)s",
        "time": "%(time)s",
        "project": "project-%(project)d",
        "previous": "%(previous)s",
        "sequence": "%(sequence)d",
        "walk": walk | {"id": "%(walk)s", "visit": walk["visit"] and "%(opened)s"},
    }
    if "visit" in record:
        gaps["visit"] = "%(finished)s"
    text = json.dumps(record | gaps, indent=1) + "\n"
    for unquoted in ("%(previous)s", "%(sequence)d"):
        text = text.replace(f'"{unquoted}"', unquoted)
    return text


def _copy_walk(templates, number):
    project, turn = divmod(number, WALKS_PER_PROJECT)
    first = number * len(templates)
    walk = _id(first)
    previous = _id(first - 1)
    for place, template in enumerate(templates):
        record_id = _id(first + place)
        moment = time.gmtime(_FIRST_SECOND + (first + place) * _SECONDS_APART)
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", moment)
        text = template % {
            "id": record_id,
            "time": stamp,
            "project": project,
            "previous": f'"{previous}"' if turn or place else "null",
            "sequence": turn * len(templates) + place + 1,
            "walk": walk,
            "opened": record_id[-10:],
            "finished": previous[-10:],
        }
        yield f"M 100644 inline {record_file(record_id, stamp)}\ndata {len(text)}\n{text}"
        previous = record_id


def _id(number):
    return f"{number:010}{number * 0x9E3779B97F4A7C15 % 2**64:016x}"
