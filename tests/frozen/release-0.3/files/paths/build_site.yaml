description: Build the site.
specification: site_spec
contracts:
  - id: home
    description: Write the home page.
    path: write_page
    set: {page.kind: index}
    criteria: [AC-1]
    requirement_ids: [REQ-1]
    acceptance_criteria:
      - {id: there, description: It is there., check: {file_exists: site/page.md}}
    pass_threshold: 1
    max_retries: 2
    metadata: {owner: site}
  - {id: extras, chain: legal, depends_on: [home]}
