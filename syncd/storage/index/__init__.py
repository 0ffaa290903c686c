"""All use of SQLite.

database.py     one index file. placement.py finds it room, and seal.py notices damage
definitions/    the index of a commit's or the work tree's definitions
records/        the index of records. ingest.py fills it, and queries.py reads it
walks/, chains/, evals/, triggers/
                each feature's tables, views and queries, in either index
parse_cache.py  what validating each file came to. parse_ahead.py fills it on several cores
vectors.py      the embeddings for `find`
sql/            runs a user's query, in a process of its own
"""
