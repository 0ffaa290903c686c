"""The index of walks."""
