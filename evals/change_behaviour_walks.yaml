description: The ways through change_behaviour that must stay open, and those that must stay shut.
subject: {path: change_behaviour}
run_on: [commit]
cases:
  - id: a-change-is-tested-first-and-reviewed
    category: success
    reports:
      review_change: [{state: {review.verdict: approved}}]
    assertions:
      - visits: [test_first.write_test, test_first.write_feature, test_first.run_tests, review_change, open_pull_request]
      - ends: completed
  - id: requested-changes-begin-with-a-test
    category: rework
    reports:
      review_change: [{state: {review.verdict: changes_needed}}, {state: {review.verdict: approved}}]
    assertions:
      - visits: [review_change, test_first.write_test, test_first.run_tests, review_change, open_pull_request]
      - ends: completed
  - id: no-review-without-a-failing-test
    category: escalation
    reports:
      test_first.write_test: [{outcome: failure}, {outcome: failure}, {outcome: failure}]
    assertions:
      - ends: escalated
      - not: {visits: [review_change]}
