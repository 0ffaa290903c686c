"""Adds, updates, lists and removes libraries. `core/` is what reads their copies.

`fetch.py` takes a library's files from its repository, `effects.py` works out what they would do
here, and `edit.py` writes them. `folder.py` has a copy as it lies on disk, and `pins.py` its
entry in `.syncd.yaml`.
"""
