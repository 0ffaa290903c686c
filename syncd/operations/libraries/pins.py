"""The pins under `libraries` in `.syncd.yaml`: where each copy came from."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.wording import did_you_mean
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.formats import schema as schemas
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.read import read_yaml
from syncd.operations.libraries.fetch import Fetched
from syncd.repo.checkout import Checkout
from syncd.repo.editing.refusals import read_sound_config, refuse_edit, refuse_missing_config

# What each library is to become. None removes it.
Wanted = Mapping[str, Fetched | None]


class Pin(NamedTuple):
    url: str
    rev: str | None
    commit: str
    digest: str


class Pins:
    """The libraries that the work tree's `.syncd.yaml` names."""

    def __init__(self, checkout: Checkout) -> None:
        self.file = files.resolve_inside(checkout.location.top, CONFIG_FILE)
        content = files.read(self.file)
        if content is None:
            raise refuse_missing_config()
        self.content = content
        config = read_sound_config(content)
        self.by_name = {
            name: Pin(pin["url"], pin.get("rev"), pin["commit"], pin["digest"])
            for name, pin in config.get("libraries", {}).items()
        }

    def require(self, name: str) -> Pin:
        if name not in self.by_name:
            otherwise = Hint(Call("library list"), " shows what there is")
            hint = did_you_mean(name, self.by_name, otherwise)
            raise Refusal(Code.NOT_FOUND, f"there is no library `{name}`", hint)
        return self.by_name[name]

    def rewrite(self, wanted: Wanted) -> bytes:
        """Return the file with other pins, and with its comments and layout."""
        shape = schemas.load_shape("config")
        config: Document = read_yaml(decode(self.content), shape)[0]
        pins = dict(config.get("libraries", {}))
        for name, fetched in wanted.items():
            if fetched:
                pins[name] = _describe_pin(make_pin(fetched))
            else:
                del pins[name]
        config = config | {"libraries": pins}
        if not pins:
            del config["libraries"]
        try:
            return rewrite_yaml(self.content, config, shape, block_maps=True)
        except NotRewritable as error:
            raise refuse_edit(CONFIG_FILE, str(error), "write `libraries` out in full") from None


def make_pin(fetched: Fetched) -> Pin:
    return Pin(fetched.url, fetched.rev, fetched.commit, fetched.copy.digest)


def _describe_pin(pin: Pin) -> Document:
    return {key: value for key, value in pin._asdict().items() if value is not None}
