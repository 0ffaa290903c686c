"""Reads files of cases."""
