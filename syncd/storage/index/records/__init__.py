"""The index of records, compiled from the records refs."""
