"""Walks: an agent follows a path, one recorded step at a time."""
