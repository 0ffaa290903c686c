directives: [title]
subject: {agent: answerer, timeout: 60, clutter: ["*.log"]}
cases:
  - id: writes
    prompt: Write a page.
    assertions:
      - skill_used: title
      - tool_used: {name: shell, matching: git log, min: 1, max: 2}
      - tool_order: [skill, {name: shell, matching: git}]
      - changes_only: [page.md]
      - max_steps: 3
      - max_cost: 0.5
      - not: {follows: tweak}
  - {id: is-found, prompt: Name this page., should_trigger: true}
