description: Remove the cause of the bug with the smallest change that does it.
category: code
keywords: [root cause, fix bug, patch]
instructions: |
  1. If the step before left a note, deal with each point in it. If you stashed your fix, `git stash pop` it.
  2. Follow the failing test (`bug.test`) back to the first place where a value is wrong, and change that.
  3. Search for the same mistake elsewhere. Leave other tidying for another change.
  4. Run that test until it passes. Never weaken a test to get there.
  5. Run the project's formatter and linters on what you changed.
roadblocks:
  - issue: A test is wrong, or another is needed
    resolution: >-
      Set your fix aside with `git stash push -u -- FILES`, or revert it if it is committed. Report failure, with
      what must change in your note. That leads back to the test, which must fail again.
  - issue: The fix would change a public interface or stored data
    resolution: Ask the user before you make it.
interactions:
  - {directive: run_tests, priority: 50, description: See that nothing else broke.}
requires_state: {bug.reproduced: true}
invalidates_state: [tests.green, review.verdict]
