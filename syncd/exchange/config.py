"""Writes what an import adds to .syncd.yaml, and keeps the file's comments and layout."""

from syncd.core.definitions.documents import Document
from syncd.core.definitions.read import read_document
from syncd.core.formats.schema import load_shape
from syncd.core.formats.text import decode_verbatim, encode_like, find_line_end
from syncd.core.formats.yaml.edit import rewrite_yaml


def set_config_key(content: bytes, key: str, value: object, block: str) -> bytes:
    """Return the configuration with `key` set. Raises NotRewritable.

    `block` is the key and its value as YAML. It goes at the end if the key is new, since an edit
    would put the value on one long line.
    """
    current: Document = read_document("config", content)[0] or {}
    wanted = current | {key: value}
    if key not in current:
        appended = _append_block(content, block)
        document, problems = read_document("config", appended)
        if document == wanted and not problems:
            return appended
    return rewrite_yaml(content, wanted, load_shape("config"))


def _append_block(content: bytes, block: str) -> bytes:
    text = decode_verbatim(content)
    addition = "\n" + block
    if text and not text.endswith("\n"):
        addition = "\n" + addition
    addition = addition.replace("\n", find_line_end(text))
    return encode_like(text + addition, content)
