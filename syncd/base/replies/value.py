"""What a key of the state may hold. It stands apart, as the other replies are slow to load."""

Value = bool | int | float | str
