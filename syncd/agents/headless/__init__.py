"""Runs one conversation of an agent with nobody watching, and records it.

`spec` turns a name into an agent, `run` runs it, and `store` keeps what happened. `adapters/`
has what differs between the clients.
"""
