description: A reviewer's small request, a reformatting or a conflict, after a full walk on the same branch.
path_type: maintenance
escalate_to: ask_the_user
steps:
  # It may touch tests too, so let `follow_up` in .syncd.yaml allow it few lines.
  - directive: make_small_change
    edits: ["*", "!/.syncd/"]
  - directive: run_tests
    edits: []
    next_on_failure: make_small_change
