description: What a release needs, besides its code.
instructions: |
  Write for someone who has never seen this project. Say only what you have checked in the code or its history.
keywords: [release specification]
roadblocks:
  - {issue: The history does not say why something changed, resolution: 'Ask a maintainer, and do not guess.'}
version: "1"
requirements:
  - {id: REQ-1, title: Release notes, description: Users can tell what changed and what they must do., priority: must}
  - {id: REQ-2, title: Getting started, description: The README takes a newcomer from nothing to a first run.}
  - {id: REQ-3, title: Sign-off, description: A maintainer has read both., priority: must}
acceptance_criteria:
  - id: AC-1
    requirement_ids: [REQ-1]
    description: The changelog has a heading with a version number.
    check: {regex: '(?m)^#+ .*\d+\.\d+'}
  - id: AC-2
    requirement_ids: [REQ-1]
    description: Nothing in it is left to fill in.
    check: {not: {regex: '\b(TODO|TBD)\b'}}
  - id: AC-3
    requirement_ids: [REQ-2]
    description: The README has commands to run, in a code block.
    check: {contains: "```"}
  - id: AC-4
    requirement_ids: [REQ-3]
    description: A maintainer agrees that the notes and the README are true.
    verification_method: manual
constraints:
  - {id: C-1, type: technical, description: Change no code and push no tag.}
