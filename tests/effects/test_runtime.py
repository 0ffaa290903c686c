from syncd.base.hints import Call, Hint
from syncd.effects.runtime import EffectError

HINT = Hint("run ", Call("eval"), " again")


def test_an_error_keeps_its_hint_as_data():
    assert EffectError("it changed", HINT).hint is HINT


def test_an_error_words_its_hint_for_the_command_line():
    assert str(EffectError("it changed", HINT)) == "it changed; run `syncd eval` again"
