"""Plans and runs suites, and records their results."""
