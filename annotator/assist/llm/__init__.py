"""Judging and drafting by a model behind an OpenAI-compatible address."""
