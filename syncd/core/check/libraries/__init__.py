"""Reads the libraries that a repository pins, and chooses what to copy from one."""
