"""What leaves the process: commands, HTTP, models and forges, with approval and masking."""
