"""Where each name is defined and used, for editors, `rename` and reviews.

`routes.py` says where names stand, `uses.py` lists those in a document, `files.py` finds them in
its text, and `table.py` answers for a whole repository. `rename.py` plans a rename, with
`new_names.py` and `edits.py`.
"""
