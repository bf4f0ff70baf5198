"""What workers do: which job comes next, its lease, and playing or validating it."""
