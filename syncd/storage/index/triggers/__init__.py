"""The index of triggered directives and their firings."""
