"""What a branch changed, weakened and measured.

`build.py` works the review out, and writes nothing. `review.py` is the operation, which may then
commit scorecards and post a comment. `outline.py` puts a review into words.
"""
