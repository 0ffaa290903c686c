"""What a run tells the user to do when it has stopped."""

from syncd.base.hints import Call, Hint, Option

RUN_AGAIN = "run this command again"


def then_run_again(first: Hint | str) -> Hint:
    return Hint(first, f"; then {RUN_AGAIN}")


def suggest_retry(label: str) -> Hint:
    retry = Call("resolve", label, retry=True, reason="TEXT")
    return Hint(retry, " gives it new tries, and ", Option("accept"), " lets it pass")


def suggest_verdict(label: str) -> Hint:
    accept = Call("resolve", label, accept=True, reason="TEXT")
    return Hint("look at the work, and decide with ", accept, " or ", Option("reject"))
