"""Small local models that turn text into vectors. Their packages are the extra `semantic`."""
