"""Kinds of file. Each yields tables of rows, and knows nothing of what they mean."""
