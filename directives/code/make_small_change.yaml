description: Make a small change to work that has been through its path, and commit it.
category: code
keywords: [touch up, small change, follow up]
instructions: |
  Make the change that a reviewer asked for, or the merge that conflicts, and commit it in this step. What a commit hook
  reformats is then part of the walk. Never weaken a test. Push only once the walk is complete.
roadblocks:
  - issue: It changes behaviour, or takes more than a few lines
    resolution: Undo it, and start fix_bug or add_feature with a reason.
interactions:
  - {directive: run_tests, priority: 50, description: See that nothing broke.}
invalidates_state: [tests.green]
