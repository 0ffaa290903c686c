"""Chains: several agents claim and submit the contracts of one specification."""
