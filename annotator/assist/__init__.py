"""Help with finding things. Nothing here judges."""
