"""The DuckDB files of a project, and every query on them."""
