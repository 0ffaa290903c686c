description: Change what the code does, test first, with a new failing test for each round of review.
path_type: maintenance
escalate_to: ask_the_user
steps:
  # Its steps are test_first.add_stubs, test_first.write_test and so on.
  - path: test_first
  - directive: review_change
    edits: []
    branches:
      - {when: review.verdict == 'changes_needed', next: test_first}
    max_visits: 5
  - directive: open_pull_request
    edits: []
