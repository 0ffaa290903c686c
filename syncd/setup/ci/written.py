"""Recognises a job that `init` wrote and nobody edited, and reads back its settings."""

import re
import zlib
from typing import NamedTuple

from syncd.core.formats.text import decode_loosely
from syncd.setup.seal import has_intact_seal

_SOURCE = re.compile(r"""(?:vars\.SYNCD_INSTALL \|\| '|SYNCD_INSTALL: ")([\w.:/@+~%#=-]*)""")
_STAGE = re.compile(r'^  stage: (".*")$', re.MULTILINE)
_SHARDS = re.compile(r"(?:shard: \[(?:\d+, )*|parallel: )(\d+)")
_SECRETS = re.compile(r"for a fork\.\n +env:\n((?: +(\w+): \$\{\{ secrets\.\2 \}\}\n)+)")
# The first release wrote no seal. These are the checksums of its jobs, without their settings.
_UNSEALED_JOBS = (0xC79CB6F2, 0x1F77CBEA, 0x7417519B, 0xDEEE0073)


class Settings(NamedTuple):
    """What differs between the jobs that one release writes for one forge."""

    source: str = ""
    shards: int = 1
    stage: str = ""  # As JSON. GitLab alone has one.
    secrets: tuple[str, ...] = ()  # GitHub alone lists them.


def read_unedited_job(content: bytes) -> Settings | None:
    """Return a job's settings, or None if its file is now the user's."""
    text = decode_loosely(content)
    if not has_intact_seal(text.encode()) and _sum_without_settings(text) not in _UNSEALED_JOBS:
        return None
    return Settings(
        source=_find_value(_SOURCE, text),
        shards=int(_find_value(_SHARDS, text) or 1),
        stage=_find_value(_STAGE, text),
        secrets=tuple(
            name for block, _ in _SECRETS.findall(text) for name in re.findall(r"(\w+):", block)
        ),
    )


def _find_value(setting: re.Pattern[str], text: str) -> str:
    match = setting.search(text)
    return match[1] if match else ""


def _sum_without_settings(text: str) -> int:
    for setting in (_SOURCE, _STAGE, _SHARDS, _SECRETS):
        text = setting.sub("", text)
    return zlib.crc32(text.encode())
