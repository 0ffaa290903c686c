"""Compiles commits as they happen, and answers reads over a socket.

server.py       the process. It answers from checkouts.py, and starts the next four
watcher.py      compiles a worktree when its HEAD moves
scheduler.py    starts the firings that are due
auto_sync.py    syncs on a schedule
audit.py        compares the indexes with git once a day
clean_trees.py  knows when `git status` need not be asked, through inotify.py
control.py      starts and stops it from outside, by pidfile.py

The client's side is in syncd/base/client/.
"""
