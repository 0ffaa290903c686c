"""Imports other tools' formats, with one folder for each."""
