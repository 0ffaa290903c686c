"""Sets up a repository: init, doctor, the demo, CI jobs and editors."""
