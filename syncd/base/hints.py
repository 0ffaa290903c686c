"""Advice as data, so that each front end can word it for its own user.

    Hint("walk it with ", Call("start", "fix_bug"), ", and give ", Option("reason"))

`str()` words a hint for the command line. `syncd/mcp/hints.py` words it for an agent.
"""

from typing import Any

OptionValue = str | int | bool


class Call:
    """A syncd command to run: its name, such as "state set", its operands and its options."""

    def __init__(self, command: str, /, *operands: str, **options: OptionValue) -> None:
        self.command = command
        self.operands = operands
        self.options = options

    def with_options(self, **options: OptionValue) -> "Call":
        """Return this call with those of `options` that it does not have yet."""
        missing = {name: value for name, value in options.items() if name not in self.options}
        return Call(self.command, *self.operands, **self.options, **missing)

    def __str__(self) -> str:
        words = ["syncd", self.command, *map(_quote, self.operands)]
        words += [str(Option(name, value)) for name, value in self.options.items()]
        return f"`{' '.join(words)}`"


class Run:
    """An instruction to run a command. An agent that has no tool for it is told to ask the user."""

    def __init__(self, command: str, /, *operands: str, **options: OptionValue) -> None:
        self.call = Call(command, *operands, **options)

    def __str__(self) -> str:
        return f"run {self.call}"


class Option:
    """An option of the command that was just run, with an example of its value if that helps."""

    def __init__(self, name: str, value: OptionValue = True) -> None:
        self.name = name
        self.value = value

    def __str__(self) -> str:
        flag = "--" + self.name.replace("_", "-")
        if self.value is True:
            return flag
        return f"{flag} {_quote(str(self.value))}"


class Hint:
    """Text, calls and options, read in order. `for_agent` replaces what an agent cannot do."""

    def __init__(self, *parts: "Part", for_agent: "Hint | str | None" = None) -> None:
        self.parts = parts
        self.for_agent = for_agent

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def __bool__(self) -> bool:
        return any(self.parts)

    def add_options(self, commands: tuple[str, ...], **options: OptionValue) -> "Hint":
        """Return this hint with `options` added to each call of one of `commands`."""
        parts: list[Part] = []
        for part in self.parts:
            if isinstance(part, Hint):
                part = part.add_options(commands, **options)
            elif isinstance(part, Call) and part.command in commands:
                part = part.with_options(**options)
            elif isinstance(part, Run) and part.call.command in commands:
                part = _as_instruction(part.call.with_options(**options))
            parts.append(part)
        return Hint(*parts, for_agent=self.for_agent)


Part = str | Call | Run | Option | Hint


def encode_hint(part: Part) -> Any:
    """Turn a hint into JSON values, for the way from the daemon to its client."""
    if isinstance(part, Hint):
        for_agent = None if part.for_agent is None else encode_hint(part.for_agent)
        return {"parts": [encode_hint(inner) for inner in part.parts], "for_agent": for_agent}
    if isinstance(part, Call):
        return {"call": [part.command, *part.operands], "options": part.options}
    if isinstance(part, Run):
        return {"run": encode_hint(part.call)}
    if isinstance(part, Option):
        return {"option": part.name, "value": part.value}
    return part


def decode_hint(encoded: Any) -> Hint:
    return Hint(_decode_part(encoded))


def _decode_part(encoded: Any) -> Part:
    if isinstance(encoded, str):
        return encoded
    if "call" in encoded:
        return Call(*encoded["call"], **encoded["options"])
    if "run" in encoded:
        return Run(*encoded["run"]["call"], **encoded["run"]["options"])
    if "option" in encoded:
        return Option(encoded["option"], encoded["value"])
    for_agent = None if encoded["for_agent"] is None else decode_hint(encoded["for_agent"])
    return Hint(*map(_decode_part, encoded["parts"]), for_agent=for_agent)


def _as_instruction(call: Call) -> Run:
    return Run(call.command, *call.operands, **call.options)


def _quote(word: str) -> str:
    from shlex import quote  # Most commands never word a hint.

    return quote(word)
