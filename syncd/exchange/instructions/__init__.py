"""`import instructions`: finds the instruction files that a repository has, and includes them."""
