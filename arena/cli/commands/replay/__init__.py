"""`arena replay`."""
