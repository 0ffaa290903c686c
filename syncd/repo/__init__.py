"""A checkout, its revisions, and what edits and shares them.

checkout.py     what every operation works on
revisions.py    loads any commit's definitions, as the `Revision` in revision.py
lookup.py       from a typed name to a definition. arguments.py checks typed keys and values
check.py        `syncd check`. check_part.py is its short way for a few staged files
export.py       `syncd export`. drift.py finds what it would change
ranking.py      the order of `find`, with semantic/
file_writer.py  writes files for `init` and `import`
editing/        edits and renames definitions
sync/           shares and redacts records
"""
