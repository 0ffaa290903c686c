"""Where things are kept: git, the records in it, and the SQLite indexes over both."""
