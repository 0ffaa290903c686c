"""Answers questions about past results."""
