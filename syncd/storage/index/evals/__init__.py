"""The index of eval results."""
