"""The calls that agents and hooks make all day, run without click, which takes long to load.

`parse.py` recognises them, and leaves all else to click. Either way the same function runs.
With a daemon, `thin.py` hands a read over to it, and `served.py` runs it there.
"""
