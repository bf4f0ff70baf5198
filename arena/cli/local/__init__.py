"""Bots on this machine, with no server."""
