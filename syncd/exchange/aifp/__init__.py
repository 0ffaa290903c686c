"""Imports AIFP's JSON."""
