"""Runs real agent clients against a scripted model, with no network and none of the user's files.

TEST_CLIENTS names the folder that `.ci/install-clients` filled. Without it, the tests skip.
"""
