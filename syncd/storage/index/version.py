"""The SQLite library that this Python was linked with."""

import sqlite3

SQLITE_VERSION = sqlite3.sqlite_version
