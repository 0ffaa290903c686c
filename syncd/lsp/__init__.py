"""The language server: `server.py` speaks the protocol, and `workspace.py` holds one worktree."""
