"""The HTML report of results and walks."""
