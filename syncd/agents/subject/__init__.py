"""An agent as the subject of a suite. It lies here since evals lies below agents.

agent.py       the subject: what a result depends on, and one case's run
version.py     which version of the client the results are for
install.py     the directives, as files that the client loads
library.py     the paths, and all that a walk of them needs
turns.py       several messages as one conversation
"""
