"""Gates: from a step's or a contract's deliverables to a recorded verdict.

1. `collect` chooses the files, and `deliverables` makes one text of them. At a gate that reads no
   text, `listing` only lists them if they are many.
2. `criteria` runs each check on it, and asks the judge about the rest.
3. `score` turns those results into a verdict, by the rule in `core/engine/gate_verdict.py`.
4. `record` makes the record of that evaluation, and `show` reads an old one back.

`evaluate` does 2 and 3, and `needs` says what a gate must have before it can run.
"""
