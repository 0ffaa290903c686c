description: Write a page, and have another proofread it.
confidence: 0.9
max_visits: 5
pass_threshold: 0.9
evaluation_enabled: true
metadata: {owner: site}
invariant:
  all:
    - {page.state: {ne: withdrawn}}
    - any:
        - {page.words: {exists: false}}
        - {page.words: {lt: 9000}}
        - {page.words: {gt: 0}}
        - {page.kind: {in: [manual, index]}}
steps:
  - {path: write_page, id: write, next_on_failure: ask, next_on_success: proofread}
  - {directive: polish, id: ask, description: Ask for help., next_on_success: write, metadata: {rare: true}}
  - {directive: team.proofread, id: proofread, independent_of: [write.draft], edits: ["*", {except: draft}]}
