"""Builds the lines of `doctor`'s reply."""

from syncd.base.replies.core import Checkup


def ok(name: str, message: str, hint: str = "") -> Checkup:
    return {"name": name, "status": "ok", "message": message, "hint": hint}


def warning(name: str, message: str, hint: str = "") -> Checkup:
    return {"name": name, "status": "warning", "message": message, "hint": hint}


def problem(name: str, message: str, hint: str) -> Checkup:
    return {"name": name, "status": "problem", "message": message, "hint": hint}
