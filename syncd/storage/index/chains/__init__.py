"""The index of chains and their contracts."""
