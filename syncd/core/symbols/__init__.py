"""Where each name is defined and used, for editors and for `rename`.

`uses.py` lists the names in a document, `files.py` finds them in its text, and `table.py` answers
for a whole repository.
"""
