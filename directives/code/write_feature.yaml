description: Write the code that makes the feature's tests pass.
category: code
keywords: [implement feature, new feature, make tests pass]
instructions: |
  1. If the step before left a note, deal with each point in it. If you stashed your code, `git stash pop` it.
  2. Write the simplest code that passes `feature.test` and the other new tests, and update the docs.
  3. Run the project's formatter and linters on what you changed.
roadblocks:
  - issue: A test is wrong, or another is needed
    resolution: >-
      Set your code aside with `git stash push -u -- FILES`, or revert it if it is committed, and keep the stubs.
      Report failure, with what must change in your note. That leads back to the tests, which must fail again.
interactions:
  - {directive: run_tests, priority: 50, description: See that nothing else broke.}
requires_state: {feature.specified: true}
invalidates_state: [tests.green, review.verdict]
