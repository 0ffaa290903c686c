"""One function per use case. Every front end calls these.

A call goes from dispatch.py to the daemon, or else to retry.py, which runs it in this process.
registry.py lists every operation, also those that lie in a feature's own package. The rest are
here, most in a file that is named after their command.
"""
