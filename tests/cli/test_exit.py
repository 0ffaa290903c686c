"""Python's teardown can abort a process whose other thread is in a native library."""

import subprocess
import sys

import pytest

PROGRAM = """
import atexit, os, sys, threading
from syncd.cli.launch import main

class Witness:
    def __del__(self, write=os.write):
        write(2, b"torn down")

def tidy_up_later():
    atexit.register(os.write, 2, b"tidied up")

witness = Witness()
sys.stdin = witness  # `gc.freeze` spares what only a module holds.
if sys.argv.pop() == "busy":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
import syncd.cli.main
run = syncd.cli.main.run
syncd.cli.main.run = lambda *arguments: tidy_up_later() or run(*arguments)
del witness
main()
"""


@pytest.mark.parametrize(("state", "remarks"), [("busy", ""), ("idle", "torn down")])
def test_teardown_is_skipped_while_another_thread_runs(state, remarks):
    command = [sys.executable, "-P", "-c", PROGRAM, "--version", state]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "tidied up" + remarks)
    assert ran.stdout.startswith("syncd")
