"""Proposals: edited definitions, validated and put on a branch with a merge request."""
