"""Directives that fire by themselves.

`activate.py` has a clone fire one. The daemon asks `due.py` for orders, `emit.py` makes them from
an event, and `orders.py` carries one out. `fire.py` is for a person. Each way ends in `run.py`,
which walks the directive's generated path, and has `helpers.py` run each step.
"""
