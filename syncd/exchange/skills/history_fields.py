"""The fields that are read from a workspace's files. The import names any other as unread."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from syncd.exchange.skills.results import RESULT_KEYS, parse_setup


def _split_keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RUN = _split_keys("eval_id id eval_name configuration mode variant") | RESULT_KEYS
_CASE = _RUN | _split_keys("prompt category expected_output model grader start_time timestamp")
_GRADING = _RUN | _split_keys("summary timing grader_model grader judge")
_BENCHMARK = _RUN | _split_keys("""
    runs evals cases configurations config eval run_number prompt model metadata executor_model
    grader_model judge_model timestamp date note changes delta
""")
_FEEDBACK = _split_keys("reviews feedback comment text run_id eval_id eval_name id")
# By how a file's name ends.
_KEYS_BY_FILE = {
    "grading.json": _GRADING,
    "timing.json": RESULT_KEYS,
    "benchmark.json": _BENCHMARK,
    "feedback.json": _FEEDBACK,
    "eval_metadata.json": _CASE,
    "config.json": _CASE,
}
# The keys of any other map may be the texts of assertions, or the names of runs.
_MAPS_OF_FIELDS = ("metadata", "summary", "timing", "result")


def list_unread_keys(file: Path, value: Any) -> list[str]:
    """List the keys of a workspace's file that no record takes, such as `runs.cost`."""
    known = next(keys for ending, keys in _KEYS_BY_FILE.items() if file.name.endswith(ending))
    if known is _FEEDBACK and isinstance(value, dict) and known.isdisjoint(value):
        return []  # It is a map from runs to comments.
    return list(dict.fromkeys(_find_other_keys(value, known, "")))


def _find_other_keys(value: Any, known: frozenset[str], prefix: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _find_other_keys(item, known, prefix)
    if not isinstance(value, dict):
        return
    for key, inner in value.items():
        is_setup = parse_setup(key) is not None and isinstance(inner, dict | list)
        if key not in known and not is_setup:
            yield prefix + key
        elif is_setup or isinstance(inner, list) or key in _MAPS_OF_FIELDS:
            yield from _find_other_keys(inner, known, f"{prefix}{key}.")
