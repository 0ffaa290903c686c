"""From one assertion to one verdict, for gates and evals alike."""
