"""Imports a table of automations as triggered directives."""
