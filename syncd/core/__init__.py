"""The definitions and all reasoning about them. Nothing here does I/O."""
