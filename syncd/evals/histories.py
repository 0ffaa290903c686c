"""Names the history that a suite has with another subject: SUITE+NAME.

No suite's own name has a `+`, so any release takes these records for those of another suite.
"""

from urllib.parse import quote, unquote

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.agents import list_agent_names
from syncd.core.definitions.documents import Document
from syncd.repo.revision import Revision

_SETTINGS_OF_ANY_SUBJECT = ("clutter", "keep_thinking")


def name_history(suite: str, subject: str) -> str:
    # A model's name may hold a `/`, a `:` or an `@`, which mean something in the name of a run.
    return f"{suite}+{quote(subject, safe='')}"


def split_history(name: str) -> tuple[str, str | None]:
    """Return a history's suite, and its subject unless that is the suite's own."""
    suite, _, subject = name.partition("+")
    return suite, unquote(subject) or None


def list_subjects(revision: Revision) -> dict[str, Document]:
    """Map each model and agent to its `subject`. A name that both have gets its kind before it.

    A model keeps its bare name against a client that .syncd.yaml does not mention.
    """
    models = revision.config.get("models", {})
    entries = revision.config.get("agents", {})
    subjects: dict[str, Document] = {}
    for name in models:
        subjects[f"model:{name}" if name in entries else name] = {"model": name}
    for name in list_agent_names(revision.config):
        subjects[f"agent:{name}" if name in models else name] = {"agent": name, "is_typed": True}
    return subjects


def resolve_subject_name(revision: Revision, typed: str) -> str:
    """Return the model or the agent that the user named, as NAME or KIND:NAME."""
    subjects = list_subjects(revision)
    if typed in subjects:
        return typed
    if f"model:{typed}" in subjects and f"agent:{typed}" in subjects:
        hint = f"write model:{typed} or agent:{typed}"
        raise Refusal(Code.AMBIGUOUS_NAME, f"`{typed}` names a model and an agent", hint)
    kind, _, name = typed.partition(":")
    if subjects.get(name, {}).get(kind) == name:
        return name
    hint = did_you_mean(typed, subjects, f"give one of {some(list(subjects), 12)}")
    raise Refusal(Code.NOT_FOUND, f"there is no model or agent `{typed}`", hint)


def can_swap_subject(suite: Document) -> bool:
    """Return whether its cases have prompts, which another subject could answer."""
    return "path" not in suite.get("subject", {})


def swap_subject(revision: Revision, name: str, subject: str) -> Document:
    """Return a suite with another subject."""
    suite = revision.document("suite", name)
    if not can_swap_subject(suite):
        message = f"the suite {name} tests a path, so it has no prompts for {subject}"
        raise Refusal(Code.NO_SUBJECT, message, "name a suite that tests instructions")
    own = suite.get("subject", {})
    kept = {key: own[key] for key in _SETTINGS_OF_ANY_SUBJECT if key in own}
    settings = list_subjects(revision)[resolve_subject_name(revision, subject)]
    if "model" in settings and "tools" in own:
        kept["tools"] = own["tools"]
    if "agent" in settings and "timeout" in own:
        kept["timeout"] = own["timeout"]
    return {**suite, "subject": {**kept, **settings}}
