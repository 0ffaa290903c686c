"""Runs users' read-only queries."""
