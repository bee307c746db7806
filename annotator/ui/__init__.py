"""The pages and the card."""
