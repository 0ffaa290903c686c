"""Recognises a plain call. It never explains a mistake: what it does not know is left to click.

It imports nothing, as the thin client loads it. A test holds it to what click makes of a line.
"""


class Shape:
    """What a plain call of a command may have. Each option maps to the name of its parameter."""

    def __init__(
        self,
        *,
        operands: tuple[str, ...] = (),
        flags: dict[str, str] | None = None,
        options: dict[str, str] | None = None,
        lists: dict[str, str] | None = None,
        choices: dict[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.operands = operands
        self.flags = flags or {}
        self.options = options or {}
        self.lists = lists or {}
        self.choices = choices or {}


SHAPES = {
    "next": Shape(options={"--project": "project", "--from": "from_"}),
    "done": Shape(
        operands=("step",),
        options={
            "--project": "project",
            "--outcome": "outcome",
            "--note": "note",
            "--visit": "visit",
        },
        lists={"--set": "pairs"},
        choices={"--outcome": ("success", "failure", "skip")},
    ),
    "check": Shape(flags={"--staged": "staged"}),
}


class PlainCall:
    def __init__(self) -> None:
        self.command = ""
        self.folders: list[str] = []  # Those of -C.
        self.as_json = False
        self.parameters: dict[str, object] = {}  # Only those that were given.

    @property
    def is_read(self) -> bool:
        """Whether the daemon may run it."""
        return self.command == "next"


def is_plain_guard_call(arguments: list[str]) -> bool:
    """Return whether this is `guard CLIENT [EVENT]`, as a client's hook calls it."""
    has_option = any(argument.startswith("-") for argument in arguments)
    return arguments[:1] == ["guard"] and len(arguments) in (2, 3) and not has_option


def is_plain_commit_hook(arguments: list[str]) -> bool:
    """Return whether this is the check before a commit, as the installed git hooks call it."""
    return arguments in (["hooks", "run", "pre-commit"], ["hooks", "run", "pre-merge-commit"])


def parse_plain_call(arguments: list[str]) -> PlainCall | None:
    call = PlainCall()
    shape = Shape()
    operands = []
    lists: dict[str, list[str]] = {}
    words = iter(arguments)
    for word in words:
        if word == "--json":
            call.as_json = True
        elif word in shape.flags:
            call.parameters[shape.flags[word]] = True
        elif word == "-C" or word in shape.options or word in shape.lists:
            value = next(words, None)
            if value is None:
                return None
            if word in shape.choices and value not in shape.choices[word]:
                return None
            if word == "-C":
                call.folders.append(value)
            elif word in shape.lists:
                lists.setdefault(shape.lists[word], []).append(value)
            else:
                call.parameters[shape.options[word]] = value
        elif word.startswith("-"):
            return None
        elif call.command:
            operands.append(word)
        elif word in SHAPES:
            call.command = word
            shape = SHAPES[word]
        else:
            return None

    if not call.command or len(operands) != len(shape.operands):
        return None
    call.parameters.update(zip(shape.operands, operands, strict=True))
    call.parameters.update({name: tuple(values) for name, values in lists.items()})
    return call
