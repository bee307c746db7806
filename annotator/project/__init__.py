"""The public API, one file per area."""
