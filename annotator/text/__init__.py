"""Rules on plain text, which know nothing of questions, runs or labels."""
