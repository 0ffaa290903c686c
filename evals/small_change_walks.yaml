description: The ways through small_change that must stay open.
subject: {path: small_change}
run_on: [commit]
cases:
  - id: a-small-change-is-tested
    category: success
    assertions:
      - visits: [make_small_change, run_tests]
      - ends: completed
  - id: failing-tests-go-back-to-the-change
    category: rework
    reports:
      run_tests: [{outcome: failure}]
    assertions:
      - visits: [run_tests, make_small_change, run_tests]
      - ends: completed
