"""Directives that fire by themselves."""
