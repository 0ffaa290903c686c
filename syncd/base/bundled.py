"""The files that ship with syncd: schemas, hook scripts and the starter library."""

import os


def find_bundled(path: str) -> str:
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    in_wheel = os.path.join(package, "_bundled")
    return os.path.join(in_wheel if os.path.isdir(in_wheel) else os.path.dirname(package), path)


def read_bundled(path: str) -> str:
    with open(find_bundled(path), encoding="utf-8") as stream:
        return stream.read()
