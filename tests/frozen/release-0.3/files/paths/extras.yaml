description: Add the other pages.
contracts:
  - {id: about, agent: worker, evaluation_enabled: false}
  - {id: contact, depends_on: [about], independent_of: [about]}
