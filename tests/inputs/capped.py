"""Runs a program with little memory and processor time, so that a hang is a failure."""

import subprocess
import sys

from tests.repos import PROJECT, SYNCD

_MEMORY = 2**30
_SECONDS = 30  # Of the processor, so that a busy machine does not count.
_CAP = f"""
import os, resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({_MEMORY}, {_MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({_SECONDS}, {_SECONDS}))
os.environ["MALLOC_ARENA_MAX"] = "1"  # Each thread would reserve 64 MiB that it does not use.
os.execv(sys.argv[1], sys.argv[1:])
"""


def run_capped(command, folder=PROJECT, stdin=b""):
    """Return what a program printed on both streams. It must end by itself, with no fault."""
    capped = [sys.executable, "-c", _CAP, *map(str, command)]
    ran = subprocess.run(capped, cwd=folder, input=stdin, capture_output=True)
    printed = (ran.stdout + ran.stderr).decode(errors="replace")
    assert ran.returncode >= 0, f"killed by signal {-ran.returncode}: {printed[-2000:]}"
    for sign in ("Traceback", "MemoryError", "fault in syncd"):
        assert sign not in printed, printed[-2000:]
    return printed


def run_syncd_capped(repo, *arguments, stdin=b""):
    return run_capped([*SYNCD, *arguments], repo.path, stdin)
