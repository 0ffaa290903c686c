"""Installs and checks the git hooks."""
