"""What a walk does to the work tree.

A walk looks at the work tree when it starts, and whenever a step is reported.

    begin.py      the look at a start or a stop, and what a restart inherits
    track.py      the look at `done`, which uses the rest
    baseline.py   what the last look saw, which stays on this machine
    edits.py      how the files differ from that, less what came in from other branches
    measure.py    which of those edits are the walk's work, and what its record says of them
    refusal.py    the refusal of edits outside the step's scope
    restart.py    which gates' passes a restart keeps
    unreported.py the edits since the last look, found without recording anything

A stray is a file that changed outside a step's scope, and only drew a warning. A loose file is one
that the walk made in scope, and that may be litter.

syncd/review/cover/ reads the records back.
"""
