"""Masks secrets in text that is about to be recorded.

A record is pushed, and git history is hard to clean.
"""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

MASK = "[masked]"
DEFAULT_KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_FORGE_TOKEN_VARIABLES = (
    "SYNCD_FORGE_TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "CI_JOB_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
)

# A shorter value, such as the `none` that local servers take as a key, would mask ordinary words.
_SHORTEST_SECRET = 8
_TOKEN_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|\Z)"
    r"|(?<![A-Za-z0-9_-])(?:"
    # Short words and numbers make a branch's name, as in sk-1234-fix-login, and no key.
    r"sk(?!(?:-(?:[a-z]{1,15}[0-9]{0,2}|[0-9]{1,8}))+(?![A-Za-z0-9_-]))"
    r"-(?=[A-Za-z0-9_-]{0,40}[0-9A-Z])[A-Za-z0-9_-]{20,}"
    r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"
    r"|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|xox[abeprs]-[A-Za-z0-9-]{10,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}"
    r"|(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}"
    r"|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,})"
    r"|(?<=[Bb]earer )(?=[\w.~+/-]{0,40}[0-9])[\w.~+/-]{20,}=*"
)
# Each of those shapes has one of these in it. To look for them is many times as fast.
_TOKEN_MARKS = (
    *("-----BEGIN ", "sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat_", "glpat-", "xox", "AKIA", "ASIA", "AIza", "hf_", "npm_", "pypi-", "eyJ"),
    "earer ",
)
_SECRET_NAME = re.compile(
    r"(?:API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD)$"
    r"|(?:^|_)(?:KEY|PAT)$|_PWD$"  # Not MONKEY, COMPAT, PWD or OLDPWD.
    r"|_BEARER_TOKEN_",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{1,100}:)(?![0-9]{1,5}[?#])[^\s/@]{1,500}(?=@)")


class Masker:
    """Masks the values of the variables that the configuration names, and common kinds of token."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        variables = [
            *(model.get("api_key_env") for model in config.get("models", {}).values()),
            *(service.get("token_env") for service in config.get("services", {}).values()),
            *DEFAULT_KEY_VARIABLES.values(),
            *_FORGE_TOKEN_VARIABLES,
        ]
        self._secrets = _sort_secrets(os.environ.get(name, "") for name in variables if name)

    def with_environment(self) -> "Masker":
        """Return a masker that also knows each variable whose name says that it holds a secret.

        An agent needs keys that the configuration does not name, and may print its environment.
        """
        values = [value for name, value in os.environ.items() if looks_secret(name)]
        masker = Masker({})
        masker._secrets = _sort_secrets([*self._secrets, *values])
        return masker

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        if any(map(text.__contains__, _TOKEN_MARKS)):
            text = _TOKEN_SHAPES.sub(MASK, text)
        if "://" in text:
            text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
        return text

    def throughout(self, value: Any) -> Any:
        """Return a JSON value with all its text masked."""
        if isinstance(value, dict):
            return {key: self.throughout(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.throughout(inner) for inner in value]
        if isinstance(value, str) and len(value) >= _SHORTEST_SECRET:
            return self(value)
        return value


def looks_secret(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable))


def _sort_secrets(values: Iterable[str]) -> list[str]:
    secrets = {value.strip() for value in values if len(value.strip()) >= _SHORTEST_SECRET}
    # The longest first, since one secret may hold another.
    return sorted(secrets, key=len, reverse=True)
