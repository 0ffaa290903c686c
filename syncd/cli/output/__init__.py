"""Renders replies for a terminal. A `render_*` function yields lines, and prints nothing.

Most of a query's time goes on imports, so its renderers import reply types for mypy alone.
"""
