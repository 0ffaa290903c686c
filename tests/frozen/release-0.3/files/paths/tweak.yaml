description: Make a small change.
steps:
  - {directive: polish, agent: worker}
