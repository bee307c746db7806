"""Metric definitions and their estimates."""
