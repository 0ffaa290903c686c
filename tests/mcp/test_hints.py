import json

import pytest

from syncd.base.hints import Call, Hint, Option, Run, decode_hint, encode_hint
from syncd.mcp.hints import word_for_agent

WORDINGS = [
    (Call("next"), "`syncd next`", "`next`"),
    (
        Call("start", "fix_bug", project="my shop"),
        "`syncd start fix_bug --project 'my shop'`",
        '`start` with `path` "fix_bug" and `project` "my shop"',
    ),
    (Call("state set", "KEY=VALUE"), "`syncd state set KEY=VALUE`", "`set_state`"),
    (Call("next", worktree=True), "`syncd next --worktree`", "`syncd next --worktree`"),
    (Run("start", refresh=True), "run `syncd start --refresh`", "call `start` with `refresh`"),
    (Run("init"), "run `syncd init`", "ask the user to run `syncd init`"),
    (Option("set", "KEY=VALUE"), "--set KEY=VALUE", "`set`"),
    (Option("outcome", "failure"), "--outcome failure", '`outcome` "failure"'),
    (Hint("pass ", Option("worktree"), for_agent="commit"), "pass --worktree", "commit"),
    (
        "a note on `syncd next --set`",
        "a note on `syncd next --set`",
        "a note on `syncd next --set`",
    ),
]


@pytest.mark.parametrize(("part", "for_shell", "for_agent"), WORDINGS)
def test_each_front_end_words_a_hint_for_its_own_user(part, for_shell, for_agent):
    assert str(Hint(part)) == for_shell
    assert word_for_agent(Hint(part)) == for_agent


@pytest.mark.parametrize(("part", "for_shell", "for_agent"), WORDINGS)
def test_a_hint_survives_the_way_from_the_daemon(part, for_shell, for_agent):
    hint = decode_hint(json.loads(json.dumps(encode_hint(Hint(part)))))
    assert str(hint) == for_shell
    assert word_for_agent(hint) == for_agent


def test_options_are_added_only_to_the_named_commands_that_lack_them():
    hint = Hint(Run("next"), ", ", Hint(Call("stop", project="a")), ", ", Call("check"))
    added = hint.add_options(("next", "stop"), project="b")
    assert str(added) == "run `syncd next --project b`, `syncd stop --project a`, `syncd check`"
