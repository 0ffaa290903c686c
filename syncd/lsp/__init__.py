"""The language server: `syncd lsp`.

`server.py` speaks the protocol, and `worker.py` does all else on one thread. A `workspace.py` is
one worktree with its unsaved text, `checker.py` decides what to check in it, and `diagnostics.py`
sends the findings. `features.py` lists the files that answer requests.
"""
