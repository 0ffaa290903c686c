"""Completion and hover.

`cursor.py` finds the key or value at the cursor, and `schemas.py` and `names.py` say what belongs
there. `complete.py` and `explain.py` answer from those, and `features.py` speaks the protocol.
"""
