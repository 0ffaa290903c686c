"""Imports Agent Skills and their past results."""
