"""Calls the model that writes the candidates."""

from collections.abc import Callable

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Option
from syncd.effects.messages import replace_lone_surrogates
from syncd.effects.model_prices import price_call
from syncd.effects.models import Model, ModelSpec, UnfinishedReply
from syncd.effects.providers import Reply
from syncd.effects.runtime import EffectError, Runtime
from syncd.improve.allowance import Allowance, Expense
from syncd.improve.prompt import Unusable, estimate_tokens


class ModelProposer:
    def __init__(
        self, runtime: Runtime, spec: ModelSpec, get_root: Callable[[], str], allowance: Allowance
    ) -> None:
        self._runtime = runtime
        self._spec = spec
        self._allowance = allowance
        self._dearest = 0.0
        try:
            self._model = Model(runtime, spec, get_root)
        except EffectError as error:
            raise self._refuse(error) from None

    def estimate(self, prompt: str) -> Expense:
        # The prompt holds the instructions, so a reply is seldom longer.
        tokens = estimate_tokens(prompt)
        return Expense(1, max(price_call(self._spec, tokens, tokens) or 0, self._dearest))

    def ask(self, prompt: str) -> str:
        if self._allowance.max_cost is not None and not self._allowance.is_cost_known:
            message = f"{self._spec.name} reported no tokens, so no limit on cost can be kept"
            raise Refusal(Code.UNKNOWN_COST, message, Hint("use ", Option("max_calls", "N")))
        try:
            reply = self._model.ask("", prompt)
        except UnfinishedReply as error:
            self._charge(error.reply)
            raise Unusable(self._runtime.mask(str(error))) from None
        except EffectError as error:
            raise self._refuse(error) from None
        self._charge(reply)
        return replace_lone_surrogates(reply.text)

    def close(self) -> None:
        self._model.close()

    def _charge(self, reply: Reply) -> None:
        cost = price_call(self._spec, reply.input_tokens, reply.output_tokens)
        self._dearest = max(self._dearest, cost or 0)
        self._allowance.charge(1, cost)

    def _refuse(self, error: EffectError) -> Refusal:
        hint = error.hint or "mend that, and run it again to go on from here"
        return Refusal(Code.EVAL_FAILED, self._runtime.mask(error.message), hint)
