description: Write a test that fails because the feature is missing.
category: code
keywords: [write test, test first, acceptance test]
# Where this project's tests are, as in .gitignore. This is the one place to say so:
# fix_bug, add_feature and test_first write their tests here, and keep these files as they are while the code changes.
edits:
  - tests/
  - test/ # Also Java's src/test/.
  - spec/
  - __tests__/
  - __mocks__/
  - __snapshots__/
  - testdata/
  - "test_*.py"
  - conftest.py
  - tests.py
  - tests.rs
  - "*_test.*"
  - "*_spec.rb"
  - "*.test.*"
  - "*.spec.*"
instructions: |
  1. If the step before left a note, deal with each point in it.
  2. Write tests of what the feature must do, and of its edge cases. Update those that expect the old behaviour.
  3. Run the main one, and see that it fails because the feature is missing.
  4. Run the project's formatter and linters on the tests, since later steps cannot change them.
roadblocks:
  - issue: The test does not compile or load, as what it calls does not exist
    resolution: Start the path again with a reason, and add that in add_stubs.
  - issue: The test passes, as the feature is written already
    resolution: Start the path again with a reason, and `git stash` the feature's files in add_stubs.
interactions:
  - {directive: write_feature, priority: 50, when: feature.specified, description: The test fails as it should.}
invalidates_state: [tests.green, review.verdict]
produces_state: {feature.specified: true}
reports_state:
  feature.test: {type: string, description: "The failing test, as the test runner names it."}
