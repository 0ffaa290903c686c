"""What the pages of paths, walks and chains show, and the decisions that their forms send."""
