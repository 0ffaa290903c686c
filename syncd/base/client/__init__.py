"""Talks to the daemon over its socket."""
