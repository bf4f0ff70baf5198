"""House bots for the Shithead family."""
