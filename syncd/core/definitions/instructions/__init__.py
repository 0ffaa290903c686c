"""The instruction files that agents' clients read."""
