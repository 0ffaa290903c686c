"""Plain calls skip click, so what is made of them is held to what click makes of them."""

import random

import pytest

from syncd.cli.commands import load_command
from syncd.cli.console import Console
from syncd.cli.main import syncd
from syncd.cli.plain.parse import SHAPES, parse_plain_call
from syncd.cli.plain.run import run_plain_call
from syncd.cli.values import omit_unset

ODD_WORDS = ["", "-", "--", "-h", "-Cx", "--project=x", "--json=1", "next", "a=1", "a=1", "é"]


class Reached(Exception):
    pass


class StoppingConsole(Console):
    """Stops at the call of an operation, and gives all that the command line has decided."""

    def look_for_uncommitted_early(self):
        pass

    def ask(self, operation, **named):
        self.call(operation, notes_worktree="worktree" in named, **named)

    def call(self, operation, **named):
        raise Reached(operation.name, omit_unset(named), self.folder, self.as_json)


def find_outcome(work):
    try:
        work(StoppingConsole())
    except Exception as error:
        return type(error), error.args
    raise AssertionError("no operation was called")


def list_lines(name):
    """Make seeded lines from all that click knows of a command, and from some mistakes."""
    pieces = [[word] for word in ODD_WORDS]
    for parameter in load_command(name).params:
        values = getattr(parameter.type, "choices", ["b=2"])
        for option in parameter.opts:
            pieces.append([option])
            pieces += [[option, value] for value in (*values, "", "/x", "--json")]
    chance = random.Random(1)
    for _ in range(4000):
        before = chance.choice([[], [], ["--json"], ["-C", "a"], chance.choice(pieces)])
        after = chance.choices(pieces, k=chance.randrange(4))
        yield [*before, name, *(word for piece in after for word in piece)]


@pytest.mark.parametrize("name", SHAPES)
def test_plain_call_means_what_click_makes_of_it(name):
    lines = {tuple(line) for line in list_lines(name) if parse_plain_call(line)}
    assert len(lines) > 50
    for line in map(list, lines):
        call = parse_plain_call(line)
        plain = find_outcome(lambda console, call=call: run_plain_call(console, call))
        by_click = find_outcome(
            lambda console, line=line: syncd.main(list(line), standalone_mode=False, obj=console)
        )
        assert plain == by_click, line


@pytest.mark.parametrize("name", SHAPES)
def test_plain_call_takes_only_the_options_of_its_command(name):
    shape = SHAPES[name]
    known = {flag: each.name for each in load_command(name).params for flag in each.opts}
    assert (shape.flags | shape.options | shape.lists).items() <= known.items()
