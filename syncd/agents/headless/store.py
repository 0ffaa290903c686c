"""Keeps a conversation among the transcripts."""

from syncd.agents.headless.conversation import Conversation
from syncd.storage.records.journal import Journal
from syncd.storage.records.layout import TRANSCRIPTS
from syncd.storage.records.transcripts import encode_conversation, make_reference


def store_conversation(journal: Journal, actor: str, conversation: Conversation) -> str:
    """Store the conversation NAME/CONVERSATION, and return the reference that a record can hold."""
    encoded = encode_conversation(actor, conversation.trajectory)
    journal.commit_files(TRANSCRIPTS, f"{actor}: conversation", {encoded.file: encoded.content})
    return make_reference(encoded.file)
