"""The rules of walks, chains, gates and schedules, as pure functions."""
