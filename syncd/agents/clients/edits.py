"""A change to one of a client's files, which `init` makes and `doctor` looks for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.toml_edit import Toml

Settings = Jsonc | Toml


class Edit(NamedTuple):
    file: str
    subject: str  # What it is about. Until it is made, `doctor` says "FILE VERB SUBJECT".
    change: Callable[[str], str]  # Changes nothing the second time. "" removes the file.
    verb: str = "lacks"


def edit_settings(file: str, subject: str, change: Callable[[Settings], None]) -> Edit:
    def change_text(text: str) -> str:
        settings = Toml(text) if file.endswith(".toml") else Jsonc(text)
        before = settings.text
        change(settings)
        return text if settings.text == before else settings.text

    return Edit(file, subject, change_text)


def set_defaults(file: str, subject: str, keys: Sequence[str], values: Mapping[str, Any]) -> Edit:
    """Set values in the object under `keys`. One that is there may be the user's, and stays."""

    def change(settings: Settings) -> None:
        for key, value in values.items():
            put_default(settings, [*keys, key], value)

    return edit_settings(file, subject, change)


def add_to_list(file: str, subject: str, keys: Sequence[str], items: Iterable[str]) -> Edit:
    wanted = list(items)
    return edit_settings(file, subject, lambda settings: extend_list(settings, keys, wanted))


def put_default(settings: Settings, keys: Sequence[str], value: Any) -> None:
    if settings.get(*keys) is None:
        settings.put(keys, value)


def extend_list(settings: Settings, keys: Sequence[str], items: Iterable[str]) -> None:
    present = settings.get_list(*keys)
    missing = [item for item in items if item not in present]
    if missing and not present:
        settings.put(keys, missing)
        return
    for index, item in enumerate(missing, start=len(present)):
        settings.put([*keys, index], item)
