"""House bots for the Sheepshead family."""
