"""The append-only log of records, kept in git.

layout.py      the refs, and where each file lies on them
journal.py     appends, under the lock in lock.py. clock.py makes the ids
decode.py      validates a file that any clone may have written
stored.py      the base of the typed records: record.py, project_record.py, chain_records.py,
               eval_records.py and work.py
snapshots.py   the definitions that a walk or a chain is pinned to
transcripts.py outputs and conversations, which have a ref of their own
sync.py        exchanges records with a remote. merge.py unites two histories
tombstones.py  what a redaction keeps out. stand_ins.py has what it keeps of a record
"""
