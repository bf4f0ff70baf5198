"""`arena user`."""
