description: Write a failing test, and then the code that passes it. Other paths call this one.
# It needs no input, so it always applies. As maintenance, it is not what a bare `syncd start` picks.
path_type: maintenance
escalate_to: ask_the_user
# The directive write_test says which files are tests.
steps:
  - directive: add_stubs
    # A note goes one step only, and a caller that loops back here leaves it for write_test.
    description: If the step before left a note, copy it into your own, even if you skip this step.
    edits: ["*", {except: write_test}, "!/.syncd/"]
    required: false
  - directive: write_test
    max_retries: 2
    acceptance_criteria:
      - id: fails-first
        description: The new test fails while the feature is missing.
        check: {command: [sh, .syncd/run-test.sh, "${feature.test}"], exit_code: 1, timeout: 600}
  - directive: write_feature
    edits: ["*", {except: write_test}, "!/.syncd/"]
    next_on_failure: write_test
  - directive: run_tests
    edits: []
    next_on_failure: write_feature
    acceptance_criteria:
      - id: then-passes
        description: The same test passes with the feature.
        check: {command: [sh, .syncd/run-test.sh, "${feature.test}"], timeout: 600}
        recheck: true
