description: Write a test that fails because of the bug.
category: code
keywords: [reproduce bug, failing test, regression test, bug report]
instructions: |
  1. From the report, write down what was done, what was expected and what happened.
  2. Write the smallest test that expects the right behaviour, beside the tests of that code. Update any that
     expects the bug, and make the changes that a note from the step before asks for.
  3. Run it, and see that it fails for the reason in the report. Do not fix anything yet.
  4. Run the project's formatter and linters on the tests, since later steps cannot change them.
roadblocks:
  - issue: The test passes
    resolution: Compare versions, data and settings with the report. If it still passes, report failure.
  - issue: The test passes, as the fix is in place already
    resolution: Start the path again with a reason, and `git stash` the fix in this step.
  - issue: It fails only now and then
    resolution: Pin the clock, the seed or the order until it fails every time.
interactions:
  - {directive: write_fix, priority: 50, when: bug.reproduced, description: The test fails as the report says.}
invalidates_state: [tests.green, review.verdict]
produces_state: {bug.reproduced: true}
reports_state:
  bug.test: {type: string, description: "The failing test, as the test runner names it."}
