"""What a branch changed, weakened and measured.

`build.py` works the review out, and writes nothing. `review.py` is the operation, which may then
commit scorecards and post a comment. `verdict.py` decides how it stands.

`headline.py`, `attention.py` and the `*_outline.py` files put a review into words, which
`markdown.py` lays out as a comment, and `cli/output/review.py` for the terminal.
"""
