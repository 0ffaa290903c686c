"""Has a subject answer one case. What it made is the attempt's transcript."""

from typing import Any

from syncd.base.wording import some
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.source import resolve
from syncd.core.engine.simulate import MOST_MOVES, Endless, rehearse
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.effects.commands import run_command
from syncd.effects.models import Model
from syncd.effects.runtime import EffectError, Runtime
from syncd.evals.scratch import Scratch
from syncd.evals.suite import Case, Suite

Made = dict[str, Any]


def generate(
    world: Runtime, suite: Suite, model: Model | None, case: Case, baseline: bool, scratch: Scratch
) -> Made:
    if case.missing:
        raise EffectError(
            f"the repository has no {some(case.missing, 3)}", "add it, or take it out of `files`"
        )
    if suite.path:
        return _walk(suite, case)
    asked = {
        "instructions": "" if baseline else suite.instructions,
        "prompt": case.document["prompt"],
    }
    if model:
        asked["prompt"] += "".join(
            _attached(suite, name, file) for name, (file, _) in case.files.items()
        )
        reply = model.ask(asked["instructions"], asked["prompt"])
        tokens = {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "tokens": reply.tokens,
        }
        return asked | {"output": reply.text, "duration_ms": reply.duration_ms} | tokens
    assert suite.command is not None
    done = run_command(world, suite.command, scratch.place(), asked["prompt"], suite.seconds)
    if done.code:
        raise EffectError(
            f"the subject exited with {done.code}: {done.last_words(world.mask) or 'it printed nothing'}"
        )
    said = {"output": done.out, "stderr": done.err, "duration_ms": done.duration_ms}
    return asked | said | scratch.left_behind(world.mask)


def _attached(suite: Suite, name: str, file: str) -> str:
    """A model has no folder, so it gets a case's files in its prompt."""
    source = suite.library.source
    try:
        text = decode(source.read(resolve(source, file)[0]))
    except Unreadable as error:
        raise EffectError(
            f"{file} cannot go in a prompt: {error}", "a command subject can take any file"
        ) from None
    return f"\n\n<file name={name!r}>\n{text.rstrip()}\n</file>"


def _walk(suite: Suite, case: Case) -> Made:
    assert suite.path is not None
    script = (case.document.get(key, {}) for key in ("state", "reports", "approvals"))
    try:
        walk = rehearse(build_path(suite.path, *suite.walked), *script)
    except Endless:
        raise EffectError(
            f"the walk had not ended after {MOST_MOVES:,} steps", "lower its max_visits"
        ) from None
    facts = {
        "status": walk.status,
        "why": walk.why,
        "visits": walk.visits,
        "state": dict(walk.state),
    }
    return {
        "output": "\n".join([*walk.story, f"{walk.status}: {walk.why}"]),
        "duration_ms": 0,
        "walk": facts,
    }
