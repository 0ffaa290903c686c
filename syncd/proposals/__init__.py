"""Turns edited definitions into a branch and a merge request."""
