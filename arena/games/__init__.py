"""The rules: cards, variants, states, views and records. Standard library only."""
