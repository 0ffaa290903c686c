description: Write a page.
steps:
  - directive: draft
    max_retries: 1
    pass_threshold: 1
    evaluation_enabled: true
    acceptance_criteria:
      - id: titled
        description: It has a title.
        recheck: true
        check: {command: [sh, tools/has_title.sh], exit_code: 0, timeout: 30, inputs: [tools/has_title.sh]}
  - {directive: illustrate, required: false}
  - {directive: polish, edits: [{like: draft}]}
