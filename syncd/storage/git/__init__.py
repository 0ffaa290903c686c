"""All use of git.

Objects and refs
    store.py      the way in. Its two backends are plumbing.py and libgit.py
    program.py    runs `git`. cat_file.py and bulk.py read many objects through one process
    trees.py      compares, edits and unites trees. objects.py has git's formats
    packs.py      writes a pack, as each append does. repack.py and roll_up.py keep them few

Files
    sources.py    a commit, the staging area or the work tree, to read definitions from
    status.py     which files are edited, untracked or ignored
    work_tree.py  the work tree at one moment, for a walk. versions.py compares its files
    changes.py    changed files with their content, for a gate. patches.py makes the diff
    filters.py    a file's real content, through Git LFS and other filters

Branches and other repositories
    branches.py   the branch under review. default_branch.py names its base
    incoming.py   what a merge brought into a walk. own_work.py does that for a contract
    commit.py     commits for a proposal. own_worktrees.py commits and merges for `syncd run`
    remotes.py    fetches and pushes. foreign.py fetches a library
"""
