"""What the families' experts share: learned values for patterns, and trials of choices on sampled deals."""
