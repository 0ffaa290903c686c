"""Imports a promptfoo configuration: each prompt becomes a suite, and each provider a model."""
