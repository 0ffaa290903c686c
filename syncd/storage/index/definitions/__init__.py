"""The index of definitions, compiled from a commit or the work tree."""
