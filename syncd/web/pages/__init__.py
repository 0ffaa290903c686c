"""The pages. Each module here lists its own in `ROUTES`, and is found by being here."""
