"""Turns a repository's files into directives, paths, chains, suites and triggers."""
