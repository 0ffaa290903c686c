"""Options, held against the operations that they feed."""

import pytest

from syncd.agents.clients import CLIENTS
from syncd.cli.main import syncd
from syncd.operations import registry
from syncd.setup.ci.write import FORGES


def find_option(command, name):
    return next(option for option in syncd.get_command(None, command).params if option.name == name)


@pytest.mark.parametrize(
    ("command", "name"), [("find", "limit"), ("log", "limit"), ("sql", "limit"), ("sql", "timeout")]
)
def test_a_default_that_help_shows_is_the_operations(command, name):
    signature = getattr(registry, command).read_signature()
    assert find_option(command, name).default == signature.parameters[name].default


@pytest.mark.parametrize(("name", "accepted"), [("agents", CLIENTS), ("ci", FORGES)])
def test_tab_offers_all_that_init_can_set_up(name, accepted):
    offers = find_option("init", name).shell_complete(None, "")
    assert [offer.value for offer in offers] == list(accepted)
