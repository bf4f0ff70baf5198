"""Bots and their versions: uploads, limits, which version is active, and who is connected."""
