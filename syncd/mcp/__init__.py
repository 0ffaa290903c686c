"""Serves operations to agents as MCP tools.

`tools.py` declares them. For each call, `server.py` has `arguments.py` check it, asks
`identity.py` who calls and `worktrees.py` from where, and hands it to `call.py`.
"""
