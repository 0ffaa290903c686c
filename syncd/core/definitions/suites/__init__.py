"""Suites and assertions as they are defined."""
