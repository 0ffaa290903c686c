"""Works out whether GitLab would run a job in a kind of pipeline, from its `rules` or `only`."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple


class Answer(IntEnum):
    """In this order, `min` is "and", and `max` is "or"."""

    NO = 0
    MAYBE = 1
    YES = 2

    def negate(self) -> "Answer":
        return Answer(Answer.YES - self)


class Pipeline(NamedTuple):
    keywords: tuple[str, ...]  # Those of `only` and `except` that stand for it.
    variables: Mapping[str, str | None]  # None is unset. Any other variable could be anything.


# Values that are set, and equal to no text that a pipeline names.
_FEATURE = "\0feature"
_DEFAULT = "\0default"
_EITHER = {"CI_COMMIT_REF_NAME": _FEATURE, "CI_DEFAULT_BRANCH": _DEFAULT, "CI_COMMIT_TAG": None}
_REQUEST_VARIABLES = ("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS")

# A push to a feature branch that has no merge request yet, and that branch's merge request.
BRANCH = Pipeline(
    ("branches", "pushes"),
    _EITHER
    | dict.fromkeys(_REQUEST_VARIABLES)
    | {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": _FEATURE},
)
MERGE_REQUEST = Pipeline(
    ("merge_requests",),
    _EITHER
    | dict.fromkeys(_REQUEST_VARIABLES, _FEATURE)
    | {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_BRANCH": None},
)

_TOKEN = re.compile(r"""\$\{?\w+\}?|"[^"]*"|'[^']*'|/(?:\\.|[^/])*/\w*|null|[=!][=~]|&&|\|\||\S""")
_DEFAULT_REFS = ["branches", "tags"]


def decide_job(job: Mapping[str, Any], pipeline: Pipeline, *, has_workflow: bool) -> Answer:
    if "rules" in job:
        return decide_rules(job["rules"], pipeline)
    # Without `workflow: rules`, a job that does not say when it runs is for branches and tags.
    answer = Answer.YES
    if "only" in job or not has_workflow:
        only = {"refs": _DEFAULT_REFS} | _expand_policy(job.get("only", {}))
        answer = min(_decide_policy(only, pipeline))
    excepted = _decide_policy(_expand_policy(job.get("except", {})), pipeline)
    return min(answer, max(excepted, default=Answer.NO).negate())


def decide_rules(rules: Any, pipeline: Pipeline) -> Answer:
    """The first rule that holds decides. Where none does, nothing runs."""
    answer = Answer.NO
    for rule in reversed(list(_flatten_rules(rules))):
        holds = decide_expression(str(rule["if"]), pipeline) if "if" in rule else Answer.YES
        if "changes" in rule or "exists" in rule:
            holds = min(holds, Answer.MAYBE)
        outcome = Answer.NO if rule.get("when") == "never" else Answer.YES
        if holds == Answer.YES:
            answer = outcome
        elif holds == Answer.MAYBE and outcome != answer:
            answer = Answer.MAYBE
    return answer


def decide_expression(text: str, pipeline: Pipeline) -> Answer:
    return _Expression(text, pipeline).read_any()


def _flatten_rules(rules: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(rules, dict):
        yield rules
    elif isinstance(rules, list):
        for rule in rules:
            yield from _flatten_rules(rule)
    else:
        yield {"if": "$UNKNOWN"}  # It refers to a file that is elsewhere.


def _expand_policy(policy: Any) -> dict[str, Any]:
    return policy if isinstance(policy, dict) else {"refs": policy}


def _decide_policy(policy: Mapping[str, Any], pipeline: Pipeline) -> Iterator[Answer]:
    """Yield whether each key of an `only` or an `except` holds."""
    for key, items in policy.items():
        decide = {"refs": _decide_ref, "variables": decide_expression}.get(key)
        if decide and isinstance(items, list):
            yield max((decide(str(item), pipeline) for item in items), default=Answer.NO)
        else:
            yield Answer.MAYBE


def _decide_ref(ref: str, pipeline: Pipeline) -> Answer:
    if ref.partition("@")[0] in pipeline.keywords:
        return Answer.YES
    # GitLab tries a pattern on branches and tags alone.
    return Answer.MAYBE if ref.startswith("/") and pipeline is BRANCH else Answer.NO


class _Expression:
    """Decides an `if` as it reads it."""

    def __init__(self, text: str, pipeline: Pipeline) -> None:
        self._tokens: list[str] = _TOKEN.findall(text)[::-1]
        self._variables = pipeline.variables

    def read_any(self) -> Answer:
        answer = self._read_all()
        while self._accept("||"):
            answer = max(answer, self._read_all())
        return answer

    def _read_all(self) -> Answer:
        answer = self._read_term()
        while self._accept("&&"):
            answer = min(answer, self._read_term())
        return answer

    def _read_term(self) -> Answer:
        if self._accept("!"):
            return self._read_term().negate()
        if self._accept("("):
            answer = self.read_any()
            self._accept(")")
            return answer
        left = self._take()
        for operator, compare in (("==", self._compare), ("=~", self._match)):
            if self._accept(operator):
                return compare(left, self._take())
            if self._accept("!" + operator[1]):
                return compare(left, self._take()).negate()
        return self._compare(left, "null").negate()

    def _compare(self, left: str, right: str) -> Answer:
        try:
            is_equal = self._look_up(left) == self._look_up(right)
        except KeyError:
            return Answer.MAYBE
        return Answer.YES if is_equal else Answer.NO

    def _match(self, left: str, _pattern: str) -> Answer:
        is_unset = self._compare(left, "null") == Answer.YES
        return Answer.NO if is_unset else Answer.MAYBE

    def _look_up(self, token: str) -> str | None:
        """Return a token's value. Raises KeyError if it could be anything."""
        if token == "null":
            return None
        if token.startswith(("'", '"')):
            return token[1:-1]
        return self._variables[token.strip("${}")]

    def _accept(self, token: str) -> bool:
        is_next = self._tokens[-1:] == [token]
        if is_next:
            self._tokens.pop()
        return is_next

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""
