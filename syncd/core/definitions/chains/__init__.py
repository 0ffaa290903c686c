"""Chains, contracts and gates as they are defined."""
