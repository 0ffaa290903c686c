"""What a branch changed, weakened and measured."""
