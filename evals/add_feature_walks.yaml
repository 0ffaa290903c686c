description: The ways through add_feature that must stay open, and those that must stay shut.
subject: {path: add_feature}
run_on: [commit]
cases:
  - id: a-feature-is-tested-first-and-reviewed
    category: success
    reports:
      add_stubs: [{outcome: skip}]
      review_change: [{state: {review.verdict: approved}}]
    assertions:
      - visits: [write_test, write_feature, run_tests, review_change, open_pull_request]
      - ends: completed
  - id: a-changed-test-must-fail-again
    category: rework
    reports:
      write_feature: [{outcome: failure}]
    assertions:
      - visits: [write_feature, write_test, write_feature, run_tests]
      - ends: completed
  - id: requested-changes-are-tested-again
    category: rework
    reports:
      review_change: [{state: {review.verdict: changes_needed}}, {state: {review.verdict: approved}}]
    assertions:
      - visits: [review_change, write_feature, run_tests, review_change, open_pull_request]
  - id: no-feature-without-a-failing-test
    category: escalation
    reports:
      write_test: [{outcome: failure}, {outcome: failure}, {outcome: failure}]
    assertions:
      - ends: escalated
      - not: {visits: [write_feature]}
