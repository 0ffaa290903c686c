"""Shares records with a remote, and redacts them."""
