"""The soak: thousands of kills, and many writers at once. `make soak` runs it in full.

| File | Holds |
| --- | --- |
| `victims.py` | For each command that is killed: its repository, and what must hold afterwards |
| `kills.py` | Chooses the moments, and counts where the kills landed |
| `crowd.py` | Many writers over several clones |
| `checks.py` | What is asked of git and of the work tree, past any index |

`../test_soak.py` is the short form, and shows that each check can fail.
"""
