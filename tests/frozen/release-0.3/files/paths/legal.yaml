description: Add the legal pages.
contracts:
  - id: terms
