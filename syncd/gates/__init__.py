"""Gates: from a step's or a contract's deliverables to a recorded verdict."""
