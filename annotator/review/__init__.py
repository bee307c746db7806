"""What needs judging, and what the labels say."""
