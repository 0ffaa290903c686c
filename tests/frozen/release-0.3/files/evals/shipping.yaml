subject: {path: ship}
cases:
  - id: asks-for-help
    state: {page.kind: manual}
    reports:
      write.draft: [{outcome: failure}, {outcome: failure}, {state: {page.words: 10}}]
    assertions:
      - visits: [write.draft, ask, proofread]
      - state: {page.kind: {eq: manual}, page.words: {le: 10}}
