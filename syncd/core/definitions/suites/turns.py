"""A case as a conversation."""

from syncd.core.definitions.documents import Document


def list_messages(case: Document) -> list[str]:
    """List what the user says in a finished case: its prompt, and then its turns."""
    return [case["prompt"], *case.get("turns", ())]
