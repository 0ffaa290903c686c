"""Gives a helper its `run`, where an action says exactly what to run."""

from typing import Any

from syncd.base.wording import nearest
from syncd.core.definitions.documents import Document
from syncd.exchange.automations.commands import take_command
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.automations.placeholders import convert_in_command, convert_in_path
from syncd.exchange.automations.requests import Request, Services, get_target, take_request
from syncd.exchange.automations.schedules import read_timeout
from syncd.exchange.problems import Unconvertible

# An agent can work from the name of a call.
_KEYS_FOR_AN_AGENT = ("type", "service", "api_service", "method", "module", "function")


class RunConverter:
    """Converts what one action runs. `parameter_names` has the helper's name for each key."""

    def __init__(
        self,
        helper: str,
        parameter_names: dict[str, str],
        conversion: Conversion,
        services: Services,
    ) -> None:
        self._helper = helper
        self._parameter_names = parameter_names
        self._parameters = list(parameter_names.values())
        self._conversion = conversion
        self._services = services

    def convert(self, action: dict[str, Any]) -> Document:
        """Return `run`, and in `metadata` whatever the action says that is not in it."""
        if "command" in action or "script" in action:
            return self._convert_command(action)
        if "url" in action or "endpoint" in action:
            return self._convert_request(action)
        # Any other key may be a condition, which would not stop a firing.
        for key in action:
            if key not in _KEYS_FOR_AN_AGENT:
                self._report_unused_key(key, "say it in the helper")
        return {"metadata": action}

    def _convert_command(self, action: dict[str, Any]) -> Document:
        try:
            command = take_command(action, self._parameters)
        except Unconvertible as error:
            return self._keep_without_run(action, error)
        run = {"command": convert_in_command(command, self._parameters, self._conversion)}
        unused = [name for name in self._parameters if f"${{{name}}}" not in str(run)]
        if unused:
            self._conversion.add_gap(
                f"the command is not given `{unused[0]}`",
                f"add ${{{unused[0]}}} to {self._helper}'s `run`",
            )
        run |= self._take_rest(action)
        return {"run": run, "metadata": action}

    def _convert_request(self, action: dict[str, Any]) -> Document:
        target = get_target(action)
        body = {
            key: f"${{{name}}}"
            for key, name in self._parameter_names.items()
            if f"{{{name}}}" not in target
        }
        try:
            request = take_request(action, body, self._services)
        except Unconvertible as error:
            return self._keep_without_run(action, error)
        http: Document = {
            "service": request.service,
            "method": request.method,
            "path": convert_in_path(request.path, self._parameters, self._conversion),
        }
        if request.body:
            http["json"] = request.body
        run = {"http": http} | self._take_rest(action)
        if request.service not in self._services:
            self._report_unknown_service(request)
            return {"metadata": action | {"run": run}}
        return {"run": run, "metadata": action}

    def _take_rest(self, action: dict[str, Any]) -> Document:
        """Take the timeout, for `run`, and report each key that is left."""
        settings = {}
        if "timeout" in action:
            settings["timeout"] = read_timeout(action.pop("timeout"))
        action.pop("type", None)
        for key in action:
            self._report_unused_key(key, "work it into its `run`")
        return settings

    def _keep_without_run(self, action: dict[str, Any], error: Unconvertible) -> Document:
        self._conversion.add_gap(error.message, error.hint)
        return {"metadata": action}

    def _report_unused_key(self, key: str, remedy: str) -> None:
        what = f"the action's `{key}` is only kept in the `metadata` of {self._helper}"
        self._conversion.add_gap(what, remedy)

    def _report_unknown_service(self, request: Request) -> None:
        settings = f"{{base_url: {request.base_url}, token_env: VARIABLE}}"
        remedy = (
            f"add `services: {{{request.service}: {settings}}}` to .syncd.yaml, "
            f"and move `run` out of `metadata` in the helper {self._helper}"
        )
        similar = nearest(request.service, self._services)
        if similar:
            remedy = f"did you mean `{similar}`? If not, {remedy}"
        self._conversion.add_gap(f"the service `{request.service}` is not configured", remedy)
