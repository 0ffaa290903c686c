"""Whether walks cover the files that a branch changed, as `require` at the base demands.

    cover.py        the way in: which files need a walk, and how each of them stands
    rules.py        the rules that a branch is held to
    sources.py      the walks and waivers that changed a file
    files.py        which of those may cover one file, under any of its names
    match.py        whether some recorded changes make up an edit
    walks.py        a walk as its records tell it, and what in those keeps it from counting
    definitions.py  whether a walk's definitions were as strong as the base's
    renamed.py      the base's paths, under the branch's new names
    history.py      what the base has done to files meanwhile
    follow_ups.py   the limits on a rule's `follow_up`
    reasons.py      why a file is not covered, in words
    replies.py      a cover as JSON, and what `status` and the pre-push hook foresee
    waive.py        a person's way out

syncd/walks/work/ writes the records that this reads.
"""
