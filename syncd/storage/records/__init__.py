"""The append-only log of records, kept in git."""
