description: Draft a page.
edits: [site/]
applies_to: [site/**]
always_applies: false
manual_only: false
level: 1
priority: 2
workflow: {first: outline}
reports_state:
  page.words: {type: count, default: 0, description: How long it is.}
interactions:
  - {directive: polish, relation: precedes, description: It is rough., metadata: {since: 1}}
