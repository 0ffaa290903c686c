description: The ways through test_first that must stay open, and those that must stay shut.
subject: {path: test_first}
run_on: [commit]
cases:
  - id: the-test-comes-before-the-code
    category: success
    assertions:
      - visits: [write_test, write_feature, run_tests]
      - ends: completed
  - id: failing-tests-lead-back-to-the-code
    category: rework
    reports:
      run_tests: [{outcome: failure}]
    assertions:
      - visits: [run_tests, write_feature, run_tests]
      - ends: completed
  - id: no-code-without-a-failing-test
    category: escalation
    reports:
      write_test: [{outcome: failure}, {outcome: failure}, {outcome: failure}]
    assertions:
      - ends: escalated
      - not: {visits: [write_feature]}
