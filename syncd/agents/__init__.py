"""Sets up agents' clients to use syncd."""
