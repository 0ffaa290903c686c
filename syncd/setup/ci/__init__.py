"""Writes, upgrades and checks the CI job that reviews each merge request."""
