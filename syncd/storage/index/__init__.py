"""All use of SQLite."""
