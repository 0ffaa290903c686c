import os
import statistics
import subprocess
import sys
import time

START = [sys.executable, "-c", "pass"]


def median_seconds(work, repeats):
    taken = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def seconds_of(command, folder=None, stdin=None):
    """Of one process, which must succeed."""
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    assert done.returncode == 0, done
    return time.perf_counter() - began
