"""The files that ship with syncd: schemas, hook scripts and the starter library."""

from pathlib import Path


def bundled(folder: str) -> Path:
    package = Path(__file__).resolve().parent.parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / folder
