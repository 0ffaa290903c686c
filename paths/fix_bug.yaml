description: From a bug report to a tested and reviewed pull request.
# It needs no input, so it always applies. As maintenance, it is not what a bare `syncd start` picks.
path_type: maintenance
escalate_to: ask_the_user
# The directive write_test says which files are tests.
steps:
  - directive: reproduce_bug
    edits: [{like: write_test}]
    max_retries: 2
    acceptance_criteria:
      - id: fails-first
        description: The new test fails while the bug is there.
        check: {command: [sh, .syncd/run-test.sh, "${bug.test}"], exit_code: 1, timeout: 600}
  - directive: write_fix
    edits: ["*", {except: write_test}, "!/.syncd/"]
    next_on_failure: reproduce_bug
  - directive: run_tests
    edits: []
    next_on_failure: write_fix
    acceptance_criteria:
      - id: then-passes
        description: The same test passes with the fix.
        check: {command: [sh, .syncd/run-test.sh, "${bug.test}"], timeout: 600}
        recheck: true
  - directive: review_change
    edits: []
    branches:
      - {when: review.verdict == 'changes_needed', next: write_fix}
    max_visits: 5
  - directive: open_pull_request
    edits: []
