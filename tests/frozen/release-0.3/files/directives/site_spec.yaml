description: A site of two pages.
source_type: imported
requirements:
  - {id: REQ-1, title: Pages, description: Each page is there., category: content}
acceptance_criteria:
  - {id: AC-1, requirement_ids: [REQ-1], description: It has a title., testable: true, check: {regex: "# "}}
constraints: [{id: C-1, description: Markdown only., impact: No scripts.}]
external_dependencies: [{id: D-1, name: Hosting, type: service, status: available}]
