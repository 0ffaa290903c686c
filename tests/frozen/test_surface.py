import click
import pytest

import syncd
from syncd.cli.commands.walks import done_command
from syncd.mcp.tools import TOOLS
from tests.frozen.facts import facts
from tests.frozen.surface import additions, breaks, read, record
from tests.frozen.thawing import thaw


@pytest.fixture
def frozen(tmp_path):
    return thaw(tmp_path / "site")


def test_the_public_surface_has_lost_nothing_and_all_of_it_is_recorded(frozen):
    present = facts(frozen)
    broken, added = breaks(read(), present), additions(read(), present)
    assert not broken, "\n".join(["What is public must keep working, so undo these:", *broken])
    assert not added, "\n".join(
        ["If these are to be public for good, run `make surface` and commit:", *added]
    )


def test_a_removal_and_a_new_demand_are_both_found(frozen, monkeypatch):
    before = facts(frozen)
    kept = [parameter for parameter in done_command.params if parameter.name != "note"]
    monkeypatch.setattr(done_command, "params", [*kept, click.Option(["--why"], required=True)])
    monkeypatch.delitem(TOOLS["done"].parameters, "note")
    monkeypatch.setattr(syncd.Repository, "blame", lambda self, run: None)
    assert set(breaks(before, facts(frozen))) >= {
        "removed: command syncd done --note VALUE",
        "newly required: command syncd done needs --why",
        "removed: mcp done.note",
        "removed: python syncd.Repository.blame(case)",
        "newly required: python syncd.Repository.blame needs run",
    }


def test_recording_drops_no_line_and_hides_no_break(tmp_path):
    file = tmp_path / "surface.txt"
    file.write_text("gone\nold\nold needs lifted\n")
    present = {"old", "old needs more", "new", "new needs this"}
    assert record(present, file) == ["new", "new needs this"]
    assert file.read_text() == "gone\nnew\nnew needs this\nold\nold needs lifted\n"
    assert breaks(read(file), present) == ["newly required: old needs more", "removed: gone"]
